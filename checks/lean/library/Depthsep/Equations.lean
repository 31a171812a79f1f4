import Depthsep.Arithmetic
/-! `grind` clears denominators only in inequalities, so `linear` first reads an equation as two. -/
namespace Depthsep.Arithmetic

theorem eq_as_le {K : Type} [OrderedField K] (a b : K) : a = b ↔ a ≤ b ∧ b ≤ a := by grind only

macro_rules | `(tactic| linear) => `(tactic| (
  simp only [eq_as_le] at *
  try simp only [Lean.Grind.Ring.intCast_add, Lean.Grind.Ring.intCast_sub,
    Lean.Grind.Ring.intCast_mul, Lean.Grind.Ring.intCast_pow, Lean.Grind.Ring.intCast_neg,
    Lean.Grind.Ring.intCast_natCast] at *
  all_goals grind (splits := 500) -ring -ac -order -mbtc +splitImp only))

end Depthsep.Arithmetic
