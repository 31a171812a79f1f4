import Depthsep.Arithmetic
import Depthsep.Padding
/-! The most pieces for a number of neurons come from layers that share them alike. -/
namespace Depthsep
open Lean.Grind
variable {K : Type} [OrderedField K] {depth : Nat} {neurons p q : K}

/-- A power lies above its tangents. -/
theorem above_tangent {a b : K} (ha : 0 ≤ a) (hb : 0 ≤ b) (n : Nat) :
    a ^ n * ((n + 1) * b - n * a) ≤ b ^ n * b := by
  induction n with
  | zero => simp only [Semiring.pow_zero, cast_zero]; grind only
  | succ n ih =>
    have nonneg := Arithmetic.pow_nonneg a n ha
    simp only [Semiring.pow_succ, cast_succ]
    generalize a ^ n = x, b ^ n = y at ih nonneg
    have := mul_nonneg (mul_nonneg nonneg (cast_nonneg (n + 1))) (Arithmetic.square (b - a))
    rw [cast_succ] at this
    have := @mul_nonneg K _ (y * b - x * ((n + 1) * b - n * a)) b (by grind only) hb
    grind only

theorem atMost_mean (L : List Layer) (mean : K) (short : L.length ≤ depth) (large : 1 ≤ mean)
    (few : (((L.map (·.width)).sum : Nat) : K) + depth ≤ depth * mean) :
    AtMost ⟨.feedforward, .relu, L⟩ (mean ^ depth) := by
  induction L generalizing depth mean with
  | nil => exact atMost_nil.mono (Arithmetic.one_le_pow mean depth large)
  | cons l L ih =>
    obtain _ | d := depth
    · simp at short
    simp only [List.map_cons, List.sum_cons, cast_add, cast_one] at few
    have rest := cast_nonneg (K := K) (L.map (·.width)).sum
    obtain ⟨other, large', enough, le⟩ : ∃ other : K, 1 ≤ other ∧
        (((L.map (·.width)).sum : Nat) : K) + d ≤ d * other ∧
        (l.width : K) + 1 ≤ (d + 1) * mean - d * other := by
      clear ih
      rcases Nat.eq_zero_or_pos d with rfl | some
      · obtain rfl : L = [] := by simpa using short
        simp only [List.map_nil, List.sum_nil, cast_zero] at few ⊢
        exact ⟨1, Std.le_refl _, by grind only, by grind only⟩
      generalize (((L.map (·.width)).sum : Nat) : K) = s at few rest
      obtain ⟨e, positive, inverse⟩ := exists_inverse (cast_pos (K := K) some)
      have := mul_nonneg rest (Std.le_of_lt positive)
      have same : d * (1 + s * e) = d + s := by grind only
      exact ⟨1 + s * e, by grind only, by rw [same]; grind only, by rw [same]; grind only⟩
    have nonneg := Arithmetic.pow_nonneg other d (by grind only)
    refine ((forms_plain .feedforward .relu l.width l.chain 1 (by simp) rfl).append (L := [l])
      (ih other (Nat.le_of_succ_le_succ short) large' enough) nonneg).mono ?_
    have tangent := above_tangent (a := other) (b := mean) (by grind only) (by grind only) d
    rw [Semiring.pow_succ, cast_one]
    clear ih
    generalize other ^ d = x, mean ^ d = y at nonneg tangent ⊢
    have := @mul_nonneg K _ x ((d + 1) * mean - d * other - (l.width + 1)) nonneg (by grind only)
    grind only

theorem forms_budget (depth : Nat) (neurons : K) (some : 0 < depth) :
    AtMostWithin depth neurons ((neurons / depth + 1) ^ depth) := fun L short few => by
  have positive := cast_pos (K := K) some
  have same : depth * (neurons / depth + 1) = neurons + depth := by
    have : (depth : K) ≠ 0 := by grind only
    grind only
  have := mul_nonneg (Std.le_trans (cast_nonneg _) few) (Std.le_of_lt (inv_pos positive))
  exact atMost_mean L _ short (by rw [Field.div_eq_mul_inv]; grind only) (by rw [same]; grind only)

theorem AtMostWithin.mono (h : AtMostWithin depth neurons p) (le : p ≤ q) :
    AtMostWithin depth neurons q := fun L short few => (h L short few).mono le

theorem AtMostWithin.less {fewer : Nat} {smaller : K} (h : AtMostWithin depth neurons p)
    (short : fewer ≤ depth) (few : smaller ≤ neurons) : AtMostWithin fewer smaller p :=
  fun L a b => h L (Nat.le_trans a short) (Std.le_trans b few)

def neuronCount (L : List Layer) : Nat := (L.map (·.width)).sum

theorem neurons_append {L M : List Layer} {a b : Nat} (first : neuronCount L = a)
    (second : neuronCount M = b) : neuronCount (L ++ M) = a + b := by
  simp [← first, ← second, neuronCount]

theorem neurons_repeated (k : Nat) (l : Layer) : neuronCount (layers k fun _ => l) = k * l.width := by
  simp [neuronCount, layers, List.map_const']

theorem AtMostWithin.atMost {L : List Layer} {n count : Nat} {w c : Nat → Nat}
    (h : AtMostWithin depth neurons p) (shape : Shape L n w c) (counted : neuronCount L = count)
    (short : n ≤ depth) (few : (count : K) ≤ neurons) : AtMost ⟨.feedforward, .relu, L⟩ p :=
  h L (shape.1 ▸ short) (by rwa [← counted] at few)

end Depthsep
