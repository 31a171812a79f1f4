import Lean.Elab.Tactic.ElabTerm
import Depthsep.Refutations
/-! The tactic `refute`. It only builds a term, and leaves all checking to the kernel. -/
namespace Depthsep.Reflection
open Lean Elab Tactic Meta

section
variable {K : Type} [OrderedField K]

theorem natCast_numeral (n : Nat) : ((no_index (OfNat.ofNat n) : Nat) : K) = OfNat.ofNat n :=
  (Grind.Semiring.ofNat_eq_natCast n).symm

theorem intCast_numeral (n : Nat) : ((no_index (OfNat.ofNat n) : Int) : K) = OfNat.ofNat n :=
  Grind.Ring.intCast_ofNat n

end

/-- Shows that two terms are the same once casts are moved inwards. -/
macro "casts" : tactic => `(tactic| simp only [natCast_numeral, intCast_numeral, cast_add, cast_mul,
  cast_pow, Grind.Ring.intCast_add, Grind.Ring.intCast_sub, Grind.Ring.intCast_mul,
  Grind.Ring.intCast_pow, Grind.Ring.intCast_neg, Grind.Ring.intCast_natCast])

/-- Reads data in postfix. A word is a number, a constructor, or `#n` for the nth that was built. -/
def decoded (text : String) : MetaM Expr := do
  let mut (stack, built) : Array Expr × Array Expr := (#[], #[])
  let mut known : Std.HashMap String (Expr × Nat) := .ofList
    [("nil", mkConst ``List.nil [0], 1), ("cons", mkConst ``List.cons [0], 3)]
  for word in (text.replace "\n" " ").splitOn " " do
    if word.isEmpty then continue
    if word.front.isDigit then stack := stack.push (mkRawNatLit word.toNat!); continue
    if word.front == '#' then stack := stack.push built[(word.drop 1).toNat!]!; continue
    unless known.contains word do
      let name := `Depthsep.Reflection ++ word.toName
      known := known.insert word (mkConst name, (← getConstInfo name).type.getForallArity)
    let (head, arity) := known[word]!
    let node := mkAppRange head (stack.size - arity) stack.size stack
    stack := (stack.shrink (stack.size - arity)).push node
    built := built.push node
  return stack.back!

/-- `refute values [proofs] "problem"`. The proofs are those of the problem's facts. -/
elab "refute " values:term:max " [" proofs:term,* "] " problem:str : tactic => withMainContext do
  let values ← Term.withoutErrToSorry (elabTerm values none)
  let proofs ← proofs.getElems.mapM fun proof => Term.withoutErrToSorry (elabTerm proof none)
  let field := (← instantiateMVars (← inferType values)).getAppArgs
  let mean ← mkEqRefl (mkAppN (mkConst ``Values.ofLeaves) (field.push values))
  let given := #[values, ← decoded problem.getString, mean, eagerReflBoolTrue]
  (← getMainGoal).assign (mkAppN (mkConst ``Problem.sound) (field ++ given ++ proofs))

/-- Linear arithmetic on whole numbers. `omega` is quicker, but misses some contradictions. -/
macro "integers" : tactic => `(tactic| first | omega | lia)

end Depthsep.Reflection
