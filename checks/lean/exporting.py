"""One certificate's theorem in Lean: the statement, and a proof from the exporter of its rule."""

import time
from dataclasses import dataclass, field

from checks.lean.declarations import Book, Declaration
from checks.lean.expressions import Unsupported
from checks.lean.formulas import Letters
from checks.lean.rules.table import EXPORTERS
from checks.lean.rules.well_posed import provided_it_makes_sense
from checks.lean.scope import Scope
from checks.lean.statements import proposition, stated
from checks.verifier.kernel.checker import Theorem
from checks.verifier.kernel.statements import Ranging

SEARCH_SECONDS = 30  # of processor time, for the side conditions of one certificate


@dataclass
class Exporter:
    """Writes theorems into one book, so that they share their lemmas."""

    book: Book = field(default_factory=Book)
    _deadline: float = 0

    def theorem(self, name: str, theorem: Theorem) -> Declaration:
        """The theorem under this name. Its proof also shows that its sizes are whole numbers."""
        self._deadline = time.process_time() + SEARCH_SECONDS
        says, proof = proposition(theorem.statement), self._proof(theorem)
        if isinstance(theorem.statement, Ranging):
            proof = provided_it_makes_sense(theorem.statement, self._scope(), proof)
        return self.book.theorem(name, says, proof)

    def _scope(self) -> Scope:
        return Scope(self.book, self._lemma, Letters({}), deadline=self._deadline)

    def _lemma(self, theorem: Theorem) -> str:
        return self.book.lemma("lemma", proposition(theorem.statement), self._proof(theorem))

    def _proof(self, theorem: Theorem) -> str:
        statement, rule, scope = theorem.statement, theorem.proof, self._scope()
        if rule.name not in EXPORTERS:
            raise Unsupported(f"the rule {rule.name}")
        if not isinstance(statement, Ranging):
            return EXPORTERS[rule.name](rule, statement, proposition(statement), scope)
        claim = stated(statement)
        start, scope = scope.entering(claim)
        return start + EXPORTERS[rule.name](rule, statement, claim.conclusion, scope)
