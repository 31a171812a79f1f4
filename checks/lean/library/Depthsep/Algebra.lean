import Depthsep.Arithmetic
/-! Further facts for side conditions: completed squares, and inverses of related numbers. -/
namespace Depthsep.Arithmetic
variable {K : Type} [OrderedField K]

theorem times_square (a b : K) : 0 ≤ a → 0 ≤ a * (b * b) := (mul_nonneg · (square b))

theorem inverse_inverse (a b : K) : a = b⁻¹ → a⁻¹ = b := (· ▸ Lean.Grind.Field.inv_inv b)

theorem inverse_multiple (a b c d : K) : c * d = 1 → a = c * b → a⁻¹ = d * b⁻¹ := by
  rintro one rfl
  rw [Lean.Grind.Field.inv_mul, show c⁻¹ = d by grind only]

theorem inverse_square (a b c d : K) : c * d = 1 → a = c * (b * b) → a⁻¹ = d * (b⁻¹ * b⁻¹) := by
  rw [← Lean.Grind.Field.inv_mul]
  exact inverse_multiple a (b * b) c d

end Depthsep.Arithmetic
