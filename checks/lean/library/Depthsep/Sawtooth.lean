import Depthsep.Pieces
/-! Sawtooths: their laps multiply, and each lap is a piece. -/
namespace Depthsep
variable {K : Type} [OrderedField K] {f g : K → K} {n m : Nat}

theorem IsSawtooth.mono (h : IsSawtooth f n) (le : m ≤ n) : IsSawtooth f m :=
  ⟨h.1, fun j _ => h.2 j (by omega)⟩

theorem IsSawtooth.comp (inner : IsSawtooth f n) (outer : IsSawtooth g m) (some : 1 ≤ m) :
    IsSawtooth (fun x => g ((m : K) * f ((m : K)⁻¹ * x + 0) + 0)) (n * m) := by
  have large : (1 : K) ≤ m := cast_one (K := K) ▸ cast_le.2 some
  have positive : 0 < (m : K)⁻¹ := inv_pos (by grind)
  have inverse : (m : K) * (m : K)⁻¹ = 1 := by grind
  generalize (m : K)⁻¹ = e at positive inverse
  constructor
  · intro x _
    have := @mul_nonneg K _ e (-x)
    dsimp only
    rw [inner.1 _ (by grind)]
    by_cases far : e * x + 0 ≤ -1
    · have := @mul_nonneg K _ m (-1 - e * x) (by grind) (by grind)
      have : x ≤ -(m : K) := by rw [show x = m * (e * x) by grind]; clear inverse; grind
      rw [show maximum (e * x + 0) (-1) = -1 from if_pos far, outer.1 _ (by grind)]
      grind [maximum]
    · rw [show maximum (e * x + 0) (-1) = e * x + 0 from if_neg far,
        show (m : K) * (e * x + 0) + 0 = x by grind]
      exact outer.1 x ‹_›
  · intro J lt t _ _
    obtain ⟨i, j, hj, rfl⟩ : ∃ i j, j < m ∧ J = i * m + j :=
      ⟨J / m, J % m, Nat.mod_lt _ some, (Nat.div_add_mod' J m).symm⟩
    have hi : i < n := Nat.lt_of_mul_lt_mul_right (a := m) (by omega)
    obtain ⟨r, sum⟩ : ∃ r, m = j + r + 1 := ⟨m - 1 - j, by omega⟩
    have total : (m : K) = j + r + 1 := by rw [sum, cast_succ, cast_add]
    have := cast_nonneg (K := K) j
    have := cast_nonneg (K := K) r
    have low := @mul_nonneg K _ e (j + t) (by grind) (by grind)
    have high := @mul_nonneg K _ e (r + 1 - t) (by grind) (by grind)
    rw [show e * (r + 1 - t) = 1 - e * (j + t) by grind] at high
    have parity := Nat.mul_mod i m 2
    dsimp only
    rw [show e * (((i * m + j : Nat) : K) + t) + 0 = i + e * (j + t) by
      rw [cast_add, cast_mul]; grind, inner.2 i hi _ low (by grind)]
    rcases Nat.mod_two_eq_zero_or_one i with even | odd
    · rw [even] at parity
      rw [if_pos even, show (m : K) * (e * (j + t)) + 0 = j + t by grind, outer.2 j hj t ‹_› ‹_›,
        show (i * m + j) % 2 = j % 2 by omega]
    · rw [odd] at parity
      rw [if_neg (by omega), show (m : K) * (1 - e * (j + t)) + 0 = r + (1 - t) by grind,
        outer.2 r (by omega) _ (by grind) (by grind)]
      split <;> split <;> first | omega | grind

/-- One lap: an interval of length 1, on which `f` runs straight from `y` to `1 - y`. -/
def UnitLap (f : K → K) (u v : K) : Prop := v = u + 1 ∧ AffineOn f u v ∧ f u + f v = 1

theorem isSawtooth_of_laps {b : K} (foot : ∀ x, x ≤ 0 → f x = maximum x (-1))
    (laps : Steps (UnitLap f) n 0 b) : IsSawtooth f n := by
  suffices ∀ (n i : Nat) (a : K), a = i → f a = (if i % 2 = 0 then 0 else 1) →
      Steps (UnitLap f) n a b → ∀ j, i ≤ j → j < i + n → ∀ t : K, 0 ≤ t → t ≤ 1 →
        f (j + t) = if j % 2 = 0 then t else 1 - t from
    ⟨foot, fun j _ => this n 0 0 cast_zero.symm (by rw [foot 0 (by grind)]; grind [maximum]) laps j
      (by omega) (by omega)⟩
  intro n
  induction n with
  | zero => omega
  | succ n ih =>
    rintro i a place start ⟨_, _, ⟨rfl, ⟨s, c, line⟩, flips⟩, rest⟩ j _ _ t _ _
    by_cases here : j = i
    · rw [here, ← place]
      rw [line (a + 1) (by grind) (by grind)] at flips
      rw [line a (by grind) (by grind)] at start flips
      rw [line (a + t) (by grind) (by grind)]
      clear ih line place rest
      grind
    · exact ih (i + 1) (a + 1) (by rw [cast_succ, place]) (by clear ih line; grind) rest j
        (by omega) (by omega) t ‹_› ‹_›

/-- Each lap crosses the height one half. -/
theorem IsSawtooth.signSteps (h : IsSawtooth f n) :
    Steps (fun u v => (2 * f u + -1) * (2 * f v + -1) < 0) n 0 (n : K) := by
  induction n with
  | zero => exact cast_zero.symm
  | succ n ih =>
    refine (ih (h.mono (by omega))).append (.one (by rw [cast_succ]; grind) ?_)
    have first := h.2 n (by omega) 0 (by grind) (by grind)
    rw [show (n : K) + 0 = n by grind] at first
    rw [cast_succ, h.2 n (by omega) 1 (by grind) (by grind), first]
    split <;> grind only

/-- A sawtooth bends between each two laps. -/
theorem IsSawtooth.bends (h : IsSawtooth f (n + 1)) : Bends f n (1 / 2) ((n : K) + 1 / 2) := by
  induction n with
  | zero => show _ = _; rw [cast_zero]; grind
  | succ n ih =>
    refine (ih (h.mono (by omega))).append (.one (by rw [cast_succ]; grind) fun ⟨s, t, line⟩ => ?_)
    have first := h.2 n (by omega) (1 / 2) (by grind) (by grind)
    have middle := h.2 n (by omega) 1 (by grind) (by grind)
    have last := h.2 (n + 1) (by omega) (1 / 2) (by grind) (by grind)
    rw [cast_succ] at line last
    rw [line _ (by grind) (by grind)] at first middle last
    clear line ih
    grind

/-- With its level foot, a sawtooth has one more piece than laps. -/
theorem IsSawtooth.bends_with_foot (h : IsSawtooth f (n + 1)) :
    Bends f (n + 1) (-2) ((n : K) + 1 / 2) := by
  refine ⟨1 / 2, by grind, fun ⟨s, t, line⟩ => ?_, h.bends⟩
  have first := h.1 (-2) (by grind)
  have middle := h.1 (-1) (by grind)
  have last := h.1 0 (by grind)
  rw [line _ (by grind) (by grind)] at first middle last
  clear line
  grind [maximum]

end Depthsep
