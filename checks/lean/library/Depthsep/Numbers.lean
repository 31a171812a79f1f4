import Depthsep.Definitions
/-! Order, products and casts in an ordered field. -/
namespace Depthsep
open Lean.Grind
variable {K : Type} [OrderedField K]

theorem mul_nonneg {a b : K} (ha : 0 ≤ a) (hb : 0 ≤ b) : 0 ≤ a * b := OrderedRing.mul_nonneg ha hb

theorem mul_pos {a b : K} (ha : 0 < a) (hb : 0 < b) : 0 < a * b := OrderedRing.mul_pos ha hb

theorem mul_le_mul {a b c d : K} (hab : a ≤ b) (hcd : c ≤ d) (ha : 0 ≤ a) (hd : 0 ≤ d) :
    a * c ≤ b * d := by
  have := @mul_nonneg K _ a (d - c)
  have := @mul_nonneg K _ (b - a) d
  grind

theorem mul_neg_iff {a b : K} : a * b < 0 ↔ a < 0 ∧ 0 < b ∨ 0 < a ∧ b < 0 := by
  have := OrderedRing.mul_nonneg_iff (a := a) (b := b)
  grind

theorem inv_pos {a : K} (h : 0 < a) : 0 < a⁻¹ := Field.IsOrdered.inv_pos_iff.2 h

/-- A positive number has a positive inverse. Proofs use this to stay clear of division. -/
theorem exists_inverse {a : K} (h : 0 < a) : ∃ b, 0 < b ∧ a * b = 1 := ⟨a⁻¹, inv_pos h, by grind⟩

theorem cast_zero : ((0 : Nat) : K) = 0 := Semiring.natCast_zero
theorem cast_one : ((1 : Nat) : K) = 1 := Semiring.natCast_one
theorem cast_add (a b : Nat) : ((a + b : Nat) : K) = a + b := Semiring.natCast_add a b
theorem cast_mul (a b : Nat) : ((a * b : Nat) : K) = a * b := Semiring.natCast_mul a b
theorem cast_pow (a b : Nat) : ((a ^ b : Nat) : K) = (a : K) ^ b := Semiring.natCast_pow a b
theorem cast_succ (a : Nat) : ((a + 1 : Nat) : K) = a + 1 := by rw [cast_add, cast_one]
theorem cast_nonneg (a : Nat) : (0 : K) ≤ a := OrderedRing.natCast_nonneg

theorem cast_le {a b : Nat} : (a : K) ≤ b ↔ a ≤ b :=
  ⟨OrderedRing.le_of_natCast_le_natCast a b, OrderedRing.natCast_le_natCast_of_le a b⟩

theorem cast_lt {a b : Nat} : (a : K) < b ↔ a < b :=
  ⟨OrderedRing.lt_of_natCast_lt_natCast a b, OrderedRing.natCast_lt_natCast_of_lt a b⟩

theorem cast_pos {a : Nat} (h : 0 < a) : (0 : K) < a := OrderedRing.pos_natCast_of_pos a h

/-- Every finite list has an upper bound, which it does not reach. -/
theorem exists_above (L : List K) : ∃ m, ∀ p ∈ L, p < m := by
  induction L with
  | nil => exact ⟨0, by simp⟩
  | cons q L ih =>
    obtain ⟨m, h⟩ := ih
    by_cases q < m
    · exact ⟨m, by grind⟩
    · exact ⟨q + 1, by grind⟩

theorem exists_greatest {L : List K} (some : L ≠ []) : ∃ q ∈ L, ∀ p ∈ L, p ≤ q := by
  induction L with
  | nil => contradiction
  | cons p L ih =>
    by_cases empty : L = []
    · exact ⟨p, by simp [empty, Std.le_refl]⟩
    obtain ⟨q, _, _⟩ := ih empty
    by_cases p ≤ q
    · exact ⟨q, by grind, by grind⟩
    · exact ⟨p, by grind, by grind⟩

/-- Every interval has a part that keeps clear of a finite list. -/
theorem exists_gap (L : List K) {a b : K} (h : a < b) :
    ∃ u v, a < u ∧ u < v ∧ v < b ∧ ∀ p ∈ L, p < u ∨ v < p := by
  induction L with
  | nil => exact ⟨(2 * a + b) / 3, (a + 2 * b) / 3, by grind, by grind, by grind, by simp⟩
  | cons q L ih =>
    obtain ⟨u, v, _, _, _, _⟩ := ih
    by_cases q < (u + v) / 2
    · exact ⟨(u + v) / 2, v, by grind, by grind, by grind, by grind⟩
    · exact ⟨u, (2 * u + v) / 3, by grind, by grind, by grind, by grind⟩

theorem ofRat_mul_den (q : Rat) : (ofRat q : K) * (q.den : K) = (q.num : K) := by
  have := cast_pos (K := K) q.den_pos
  unfold ofRat
  grind

theorem ofRat_mkRat (n : Int) {d : Nat} (h : d ≠ 0) : (ofRat (mkRat n d) : K) * (d : K) = n := by
  have same := (Rat.mkRat_eq_iff (mkRat n d).den_nz h).1 (Rat.mkRat_self (mkRat n d))
  have cast := congrArg (fun z : Int => (z : K)) same
  simp only [Ring.intCast_mul, Ring.intCast_natCast] at cast
  have := ofRat_mul_den (K := K) (mkRat n d)
  have : ((mkRat n d).den : K) ≠ 0 := by have := cast_pos (K := K) (mkRat n d).den_pos; grind
  grind

theorem den_ne_zero (q : Rat) : (q.den : K) ≠ 0 := by
  have := cast_pos (K := K) q.den_pos
  grind

@[simp] theorem ofRat_add (a b : Rat) : (ofRat (a + b) : K) = ofRat a + ofRat b := by
  have h := ofRat_mkRat (K := K) (a.num * b.den + b.num * a.den) (Nat.mul_ne_zero a.den_nz b.den_nz)
  simp only [← Rat.add_def', Ring.intCast_add, Ring.intCast_mul, Ring.intCast_natCast, cast_mul,
    ← ofRat_mul_den] at h
  have := den_ne_zero (K := K) a
  have := den_ne_zero (K := K) b
  grind

@[simp] theorem ofRat_mul (a b : Rat) : (ofRat (a * b) : K) = ofRat a * ofRat b := by
  have h := ofRat_mkRat (K := K) (a.num * b.num) (Nat.mul_ne_zero a.den_nz b.den_nz)
  simp only [← Rat.mul_def', Ring.intCast_mul, cast_mul, ← ofRat_mul_den] at h
  have := den_ne_zero (K := K) a
  have := den_ne_zero (K := K) b
  grind

@[simp] theorem ofRat_natCast (n : Nat) : (ofRat (n : Rat) : K) = n := by
  have := ofRat_mul_den (K := K) (n : Rat)
  simp only [Rat.den_natCast, Rat.num_natCast, cast_one, Ring.intCast_natCast] at this
  grind

@[simp] theorem ofRat_zero : (ofRat 0 : K) = 0 := (ofRat_natCast 0).trans cast_zero
@[simp] theorem ofRat_one : (ofRat 1 : K) = 1 := (ofRat_natCast 1).trans cast_one

@[simp] theorem ofRat_sub (a b : Rat) : (ofRat (a - b) : K) = ofRat a - ofRat b := by
  have := ofRat_add (K := K) (a - b) b
  rw [show a - b + b = a by grind] at this
  grind

@[simp] theorem ofRat_neg (a : Rat) : (ofRat (-a) : K) = -ofRat a := by
  rw [show -a = 0 - a by grind, ofRat_sub, ofRat_zero]
  grind

theorem ofRat_nonneg {q : Rat} : (0 : K) ≤ ofRat q ↔ 0 ≤ q := by
  have := ofRat_mul_den (K := K) q
  have := cast_pos (K := K) q.den_pos
  have := OrderedRing.mul_nonneg_iff (a := (ofRat q : K)) (b := (q.den : K))
  have up := OrderedRing.nonneg_intCast_of_nonneg (R := K) q.num
  have down := OrderedRing.neg_intCast_of_neg (R := K) q.num
  rw [← Rat.num_nonneg]
  grind

theorem ofRat_le {a b : Rat} : (ofRat a : K) ≤ ofRat b ↔ a ≤ b := by
  have := ofRat_nonneg (K := K) (q := b - a)
  rw [ofRat_sub] at this
  grind

theorem ofRat_lt {a b : Rat} : (ofRat a : K) < ofRat b ↔ a < b := by
  have := ofRat_le (K := K) (a := b) (b := a)
  grind

theorem ofRat_inj {a b : Rat} : (ofRat a : K) = ofRat b ↔ a = b := by
  have := ofRat_le (K := K) (a := b) (b := a)
  have := ofRat_le (K := K) (a := a) (b := b)
  grind

end Depthsep
