"""cvc5's answer to a query. It runs as a program of its own, since it can overrun its limit."""

import subprocess
import sys

PROGRAM = __file__


def ask_cvc5(script: str, seconds: float) -> str:
    """``unsat`` or ``sat``, and ``unknown`` if cvc5 gives up, fails or runs out of time."""
    command = [sys.executable, "-P", PROGRAM]
    try:
        run = subprocess.run(command, input=script, capture_output=True, text=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        return "unknown"
    return run.stdout.strip() or "unknown"


def _decide(script: str) -> str:
    import cvc5

    solver = cvc5.Solver(cvc5.TermManager())
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "obligation")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, parser.getSymbolManager())
    result = solver.checkSat()
    return "unsat" if result.isUnsat() else "sat" if result.isSat() else "unknown"


if __name__ == "__main__":
    print(_decide(sys.stdin.read()))
