import Depthsep.Arithmetic
/-! Further facts for side conditions: completed squares, and inverses of related numbers. -/
namespace Depthsep.Arithmetic
variable {K : Type} [OrderedField K]

theorem times_square (a b : K) : 0 ≤ a → 0 ≤ a * (b * b) := (mul_nonneg · (square b))

theorem inverse_inverse (a b : K) : a = b⁻¹ → a⁻¹ = b := (· ▸ Lean.Grind.Field.inv_inv b)

theorem inverse_mul (a b : K) : (a * b)⁻¹ = a⁻¹ * b⁻¹ := Lean.Grind.Field.inv_mul a b

theorem inverse_scaled (a b : K) : (a * b)⁻¹ = b⁻¹ / a := by
  rw [inverse_mul, Lean.Grind.Field.div_eq_mul_inv, Lean.Grind.CommSemiring.mul_comm]

theorem inverse_le (a b : K) : 0 < a → a ≤ b → b⁻¹ ≤ a⁻¹ := fun positive le => by
  have larger := Std.lt_of_lt_of_le positive le
  have := mul_nonneg (Std.le_of_lt (mul_pos (inv_pos positive) (inv_pos larger))) (show 0 ≤ b - a by grind only)
  have : a⁻¹ * b⁻¹ * (b - a) = a⁻¹ - b⁻¹ := by
    have := inverse a (by grind only); have := inverse b (by grind only)
    generalize a⁻¹ = x, b⁻¹ = y at *
    grind only
  generalize a⁻¹ = x, b⁻¹ = y at *
  grind only

theorem inverse_root [Roots K] (n : Nat) (a : K) : 1 ≤ n → 0 ≤ a → (root n a)⁻¹ ^ n = 1 / a := fun some h => by
  have := inverse_pow (root n a) n
  simp only [(root_spec n a some h).2, Lean.Grind.Field.div_eq_mul_inv, Lean.Grind.Semiring.one_mul] at *
  exact this.symm

theorem inverse_multiple (a b c d : K) : c * d = 1 → a = c * b → a⁻¹ = d * b⁻¹ := by
  rintro one rfl
  rw [Lean.Grind.Field.inv_mul, show c⁻¹ = d by grind only]

theorem inverse_square (a b c d : K) : c * d = 1 → a = c * (b * b) → a⁻¹ = d * (b⁻¹ * b⁻¹) := by
  rw [← Lean.Grind.Field.inv_mul]
  exact inverse_multiple a (b * b) c d

end Depthsep.Arithmetic
