import Depthsep.Numbers
/-! The facts from which side conditions follow by linear arithmetic. -/
namespace Depthsep.Arithmetic
open Lean.Grind
variable {K : Type} [OrderedField K]

/-! ## Whole numbers -/

theorem int_div (a b : Int) : a = b * (a / b) + a % b := (Int.mul_ediv_add_emod a b).symm
theorem nat_div (a b : Nat) : a = b * (a / b) + a % b := (Nat.div_add_mod a b).symm
theorem nat_mod (a b : Nat) : 1 ≤ b → a % b + 1 ≤ b := Nat.mod_lt a

theorem int_mod (a b : Int) : 1 ≤ b → 0 ≤ a % b ∧ a % b + 1 ≤ b :=
  fun h => ⟨Int.emod_nonneg a (by omega), Int.emod_lt_of_pos a h⟩

theorem mul_mod (a b m r : Int) : a % m = r → a * b % m = r * b % m := by
  rintro rfl
  rw [Int.mul_emod (a % m), Int.emod_emod, ← Int.mul_emod]

theorem fdiv (a b : Int) : 0 ≤ b → a.fdiv b = a / b := Int.fdiv_eq_ediv_of_nonneg a
theorem fmod (a b : Int) : 0 ≤ b → a.fmod b = a % b := Int.fmod_eq_emod_of_nonneg a

theorem cases {α : Type} (c : Prop) [Decidable c] (a b : α) :
    (c → (if c then a else b) = a) ∧ (¬c → (if c then a else b) = b) := ⟨(if_pos ·), (if_neg ·)⟩

/-! ## Functions that are given by cases -/

theorem maximum_cases (a b : K) : (a ≤ b → maximum a b = b) ∧ (¬a ≤ b → maximum a b = a) :=
  ⟨(if_pos ·), (if_neg ·)⟩

theorem minimum_cases (a b : K) : (a ≤ b → minimum a b = a) ∧ (¬a ≤ b → minimum a b = b) :=
  ⟨(if_pos ·), (if_neg ·)⟩

theorem relu_cases (a : K) : (a ≤ 0 → relu a = 0) ∧ (¬a ≤ 0 → relu a = a) := maximum_cases a 0

theorem abs_cases (a : K) : (a ≤ -a → abs a = -a) ∧ (¬a ≤ -a → abs a = a) := maximum_cases a (-a)

/-! ## Products -/

theorem square (a : K) : 0 ≤ a * a := by have := @mul_neg_iff K _ a a; grind only

theorem inverse (a : K) : a ≠ 0 → a * a⁻¹ = 1 := Field.mul_inv_cancel
theorem inverse_pos (a : K) : 0 < a → 0 < a⁻¹ := inv_pos

theorem inverse_neg (a : K) : a < 0 → a⁻¹ < 0 := fun _ => by
  have := @inv_pos K _ (-a)
  grind only

/-! ## Powers -/

theorem pow_pos (a : K) (m : Nat) : 0 < a → 0 < a ^ m := fun h => by
  induction m with
  | zero => grind only
  | succ m ih => rw [Semiring.pow_succ]; exact mul_pos ih h

theorem pow_nonneg (a : K) (m : Nat) : 0 ≤ a → 0 ≤ a ^ m := fun h => by
  induction m with
  | zero => grind only
  | succ m ih => rw [Semiring.pow_succ]; exact mul_nonneg ih h

theorem pow_eq (a b : K) (m n : Nat) : a = b → m = n → a ^ m = b ^ n := by rintro rfl rfl; rfl

theorem pow_le (a b : K) (m n : Nat) : 0 ≤ a → a ≤ b → m = n → a ^ m ≤ b ^ n := by
  rintro nonneg le rfl
  induction m with
  | zero => simp only [Semiring.pow_zero]; exact Std.le_refl _
  | succ m ih =>
    simp only [Semiring.pow_succ]
    exact mul_le_mul ih le (pow_nonneg a m nonneg) (Std.le_trans nonneg le)

theorem pow_lt (a b : K) (m n : Nat) : 0 ≤ a → a < b → m = n → 1 ≤ m → a ^ m < b ^ n := by
  rintro nonneg lt rfl some
  obtain ⟨m, rfl⟩ := Nat.exists_eq_add_of_le' some
  have le := pow_le a b m m nonneg (by grind only) rfl
  have positive := pow_pos b m (by grind only)
  simp only [Semiring.pow_succ]
  generalize a ^ m = x, b ^ m = y at le positive
  have := @mul_nonneg K _ (y - x) a
  have := @mul_pos K _ y (b - a)
  grind only

theorem bernoulli (a : K) (m : Nat) : 0 ≤ a → 1 + m * (a - 1) ≤ a ^ m := fun nonneg => by
  induction m with
  | zero => rw [cast_zero]; grind only
  | succ m ih =>
    rw [Semiring.pow_succ, cast_succ]
    generalize a ^ m = x at ih
    have := mul_nonneg (cast_nonneg m) (square (a - 1))
    have := @mul_nonneg K _ (x - (1 + m * (a - 1))) a
    grind only

theorem pow_one (a : K) (m : Nat) : a = 1 → a ^ m = 1 := by rintro rfl; exact Semiring.one_pow m

theorem one_le_pow (a : K) (m : Nat) : 1 ≤ a → 1 ≤ a ^ m := fun h =>
  pow_one (1 : K) m rfl ▸ pow_le 1 a m m (by grind only) h rfl

theorem pow_mono (a b : K) (m n : Nat) : 0 ≤ a → a ≤ b → 1 ≤ b → m ≤ n → a ^ m ≤ b ^ n := by
  intro nonneg le large more
  obtain ⟨r, rfl⟩ := Nat.exists_eq_add_of_le more
  have := mul_le_mul (pow_le a b m m nonneg le rfl) (one_le_pow b r large) (pow_nonneg a m nonneg)
    (pow_nonneg b r (Std.le_trans nonneg le))
  rwa [Semiring.mul_one, ← Semiring.pow_add] at this

theorem pow_mul (a b : K) (m n : Nat) : m = n → a ^ m * b ^ n = (a * b) ^ m := by
  rintro rfl
  exact (CommSemiring.mul_pow a b m).symm

theorem pow_split (a : K) (n q m r : Nat) : n = q * m + r → a ^ n = (a ^ q) ^ m * a ^ r := by
  rintro rfl
  rw [Semiring.pow_add]
  congr 1
  induction m with
  | zero => simp only [Nat.mul_zero, Semiring.pow_zero]
  | succ m ih => rw [Nat.mul_succ, Semiring.pow_add, ih, Semiring.pow_succ]

theorem inverse_pow (a : K) (n : Nat) : (a ^ n)⁻¹ = (1 / a) ^ n := by
  induction n with
  | zero => simp only [Semiring.pow_zero, Field.inv_one]
  | succ n ih =>
    rw [Semiring.pow_succ, Semiring.pow_succ, Field.inv_mul, ih, Field.div_eq_mul_inv, Semiring.one_mul]

theorem zpow_cases (a : K) (n : Int) :
    (0 ≤ n → a ^ n = a ^ n.toNat) ∧ (¬0 ≤ n → a ^ n = (a ^ (0 - n).toNat)⁻¹) := by
  constructor <;> intro _ <;> rw [← Field.zpow_natCast]
  · congr 1; omega
  · rw [← Field.zpow_neg]; congr 1; omega

/-! ## Roots -/

section
variable [Roots K]

theorem root_spec (n : Nat) (a : K) : 1 ≤ n → 0 ≤ a → 0 ≤ root n a ∧ root n a ^ n = a :=
  Roots.spec n a

theorem root_pow (n m : Nat) (a : K) : 1 ≤ n → 0 ≤ a → (root n a ^ m) ^ n = a ^ m := fun some h => by
  have first := pow_split (root n a) (m * n) m n 0 rfl
  rw [pow_split (root n a) (m * n) n m 0 (Nat.mul_comm m n), (root_spec n a some h).2] at first
  simpa only [Semiring.pow_zero, Semiring.mul_one] using first.symm

theorem root_between (n : Nat) (a low high : K) :
    1 ≤ n → 0 ≤ a → 0 ≤ high → low ^ n ≤ a → a ≤ high ^ n → low ≤ root n a ∧ root n a ≤ high := by
  intro some h nonneg below above
  obtain ⟨positive, power⟩ := root_spec n a some h
  have first := pow_lt (root n a) low n n positive
  have second := pow_lt high (root n a) n n nonneg
  rw [power] at first second
  generalize low ^ n = x, high ^ n = y at *
  clear power
  grind only

end

/-! ## Products over the layers -/

theorem prod_const (k : Nat) (a : K) : prod k (fun _ => a) = a ^ k := by
  induction k with
  | zero => exact (Semiring.pow_zero a).symm
  | succ k ih => rw [prod, ih, Semiring.pow_succ]

theorem prod_pos (k : Nat) (f : Nat → K) (each : ∀ i < k, 0 < f i) : 0 < prod k f := by
  induction k with
  | zero => show (0 : K) < 1; grind only
  | succ k ih => exact mul_pos (ih fun i _ => each i (by omega)) (each k (by omega))

/-- Products are compared factor by factor, with a constant on each side. -/
theorem prod_le (k j : Nat) (a b : K) (f g : Nat → K) (same : k = j)
    (each : ∀ i < k, 0 < a * f i ∧ a * f i ≤ b * g i) : a ^ k * prod k f ≤ b ^ k * prod j g := by
  subst same
  have pull (a : K) (f : Nat → K) (k : Nat) : a ^ k * prod k f = prod k fun i => a * f i := by
    induction k with
    | zero => simp only [prod, Semiring.pow_zero, Semiring.mul_one]
    | succ k ih =>
      simp only [prod, ← ih, Semiring.pow_succ]
      generalize a ^ k = x
      grind only
  rw [pull, pull]
  induction k with
  | zero => exact Std.le_refl _
  | succ k ih =>
    obtain ⟨positive, le⟩ := each k (by omega)
    exact mul_le_mul (ih fun i _ => each i (by omega)) le
      (Std.le_of_lt (prod_pos k _ fun i _ => (each i (by omega)).1))
      (Std.le_trans (Std.le_of_lt positive) le)

theorem prod_le_scaled (k j : Nat) (b : K) (f g : Nat → K) (same : k = j)
    (each : ∀ i < k, 0 < f i ∧ f i ≤ b * g i) : prod k f ≤ b ^ k * prod j g := by
  simpa only [Semiring.one_pow, Semiring.one_mul] using
    prod_le k j 1 b f g same (by simpa only [Semiring.one_mul] using each)

theorem scaled_prod_le (k j : Nat) (a : K) (f g : Nat → K) (same : k = j)
    (each : ∀ i < k, 0 < a * f i ∧ a * f i ≤ g i) : a ^ k * prod k f ≤ prod j g := by
  simpa only [Semiring.one_pow, Semiring.one_mul] using
    prod_le k j a 1 f g same (by simpa only [Semiring.one_mul] using each)

end Depthsep.Arithmetic
