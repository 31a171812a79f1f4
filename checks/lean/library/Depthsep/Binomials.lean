import Depthsep.Numbers
/-! Sums of binomial coefficients. -/
namespace Depthsep
variable {r : Nat}

theorem binomialSum_le_succ (m r : Nat) : binomialSum m r ≤ binomialSum (m + 1) r := by
  cases r <;> cases m <;> simp [binomialSum]

theorem binomialSum_mono {a b : Nat} (h : a ≤ b) : binomialSum a r ≤ binomialSum b r := by
  induction h with
  | refl => exact Nat.le_refl _
  | step _ ih => exact Nat.le_trans ih (binomialSum_le_succ ..)

theorem binomialSum_pos (m r : Nat) : 0 < binomialSum m r :=
  Nat.lt_of_lt_of_le (by simp [binomialSum]) (binomialSum_mono m.zero_le)

theorem lt_binomialSum (m : Nat) (some : 0 < r) : m < binomialSum m r := by
  obtain ⟨r, rfl⟩ : ∃ less, r = less + 1 := ⟨r - 1, by omega⟩
  induction m with
  | zero => exact binomialSum_pos ..
  | succ m ih => have := binomialSum_pos m r; simp only [binomialSum]; omega

theorem binomialSum_one (m : Nat) : binomialSum m 1 = m + 1 := by
  induction m with
  | zero => rfl
  | succ m ih => simp [binomialSum, ih]

theorem binomialSum_two (m : Nat) : 2 * binomialSum m 2 = m * m + m + 2 := by
  induction m with
  | zero => rfl
  | succ m ih => rw [binomialSum, binomialSum_one]; grind only

theorem binomialSum_rank_mono (m : Nat) {r s : Nat} (h : r ≤ s) : binomialSum m r ≤ binomialSum m s := by
  induction m generalizing r s with
  | zero => simp [binomialSum]
  | succ m ih =>
    match r, s with
    | 0, _ => exact binomialSum_pos ..
    | r + 1, s + 1 => exact Nat.add_le_add (ih h) (ih (by omega))

theorem binomialSum_all {m r : Nat} (h : m ≤ r) : binomialSum m r = 2 ^ m := by
  induction m generalizing r with
  | zero => simp [binomialSum]
  | succ m ih =>
    obtain ⟨r, rfl⟩ : ∃ less, r = less + 1 := ⟨r - 1, by omega⟩
    rw [binomialSum, ih (by omega), ih (by omega)]
    omega

theorem binomialSum_le_pow (m r : Nat) : binomialSum m r ≤ (m + 1) ^ r := by
  induction m generalizing r with
  | zero => simp [binomialSum]
  | succ m ih =>
    obtain _ | r := r
    · simp [binomialSum]
    calc binomialSum (m + 1) (r + 1) ≤ (m + 1) ^ (r + 1) + (m + 1) ^ r := Nat.add_le_add (ih _) (ih _)
      _ = (m + 1) ^ r * (m + 1 + 1) := rfl
      _ ≤ _ := Nat.mul_le_mul_right _ (Nat.pow_le_pow_left (by omega) r)

/-! The same, as hints for side conditions. -/
namespace Arithmetic

theorem binomial_bounds (m r : Nat) : 1 ≤ binomialSum m r ∧ binomialSum m r ≤ 2 ^ m ∧
    binomialSum m r ≤ (m + 1) ^ r :=
  ⟨binomialSum_pos m r, binomialSum_all (m.le_add_right r) ▸ binomialSum_rank_mono m (r.le_add_left m),
    binomialSum_le_pow m r⟩

theorem binomial_values (m r : Nat) : (r = 1 → binomialSum m r = m + 1) ∧
    (r = 2 → 2 * binomialSum m r = m * m + m + 2) ∧ (m ≤ r → binomialSum m r = 2 ^ m) :=
  ⟨(· ▸ binomialSum_one m), (· ▸ binomialSum_two m), binomialSum_all⟩

theorem binomial_mono (a r b s : Nat) : a ≤ b → r ≤ s → binomialSum a r ≤ binomialSum b s :=
  fun more higher => Nat.le_trans (binomialSum_mono more) (binomialSum_rank_mono b higher)

end Depthsep.Arithmetic
