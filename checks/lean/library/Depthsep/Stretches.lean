import Depthsep.Integrals
/-! The rule `stretches`, from below: what one line errs on a stretch, over all the pieces. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {f : K → K} {a b low high most : K} {n : Nat}

theorem Steps.avoid {R : K → K → Prop} (p : K) (h : Steps R n a b)
    (part : ∀ u v x y, R u v → u ≤ x → y ≤ v → R x y) :
    ∃ m ≤ n + 1, Steps (fun u v => R u v ∧ (p ≤ u ∨ v ≤ p)) m a b := by
  induction n generalizing a with
  | zero => exact ⟨0, by omega, h⟩
  | succ n ih =>
    obtain ⟨c, lt, first, rest⟩ := h
    by_cases inside : a < p ∧ p < c
    · exact ⟨n + 2, by omega, p, inside.1,
        ⟨part _ _ _ _ first (Std.le_refl _) (Std.le_of_lt inside.2), .inr (Std.le_refl _)⟩, c, inside.2,
        ⟨part _ _ _ _ first (Std.le_of_lt inside.1) (Std.le_refl _), .inl (Std.le_refl _)⟩,
        rest.imp fun _ _ l _ _ h => ⟨h, .inl (Std.le_trans (Std.le_of_lt inside.2) l)⟩⟩
    obtain ⟨m, _, steps⟩ := ih rest
    exact ⟨m + 1, by omega, c, lt, ⟨first, by clear ih part; grind only⟩, steps⟩

theorem PiecesAtMost.steps (h : PiecesAtMost f most) (lt : low < high) : ∃ n : Nat, n ≤ most ∧
    Steps (fun u v => low ≤ u ∧ v ≤ high ∧ AffineOn f u v) n low high := by
  obtain ⟨B, breaks, few⟩ := h
  suffices ∃ n ≤ B.length + 1, Steps (fun u v => ∀ p ∈ B, p ≤ u ∨ v ≤ p) n low high from
    let ⟨n, short, steps⟩ := this
    ⟨n, Std.le_trans (cast_le.2 short) (by rwa [cast_succ]),
      steps.imp fun u v l _ r free => ⟨l, r, breaks u v free⟩⟩
  clear breaks few
  induction B with
  | nil => exact ⟨1, by simp, .one lt (by simp)⟩
  | cons p B ih =>
    obtain ⟨n, _, steps⟩ := ih
    obtain ⟨m, _, finer⟩ := steps.avoid p fun _ _ _ _ free l r q mem =>
      (free q mem).imp (Std.le_trans · l) (Std.le_trans r)
    exact ⟨m, by simp; omega, finer.imp fun _ _ _ _ _ h => List.forall_mem_cons.2 ⟨h.2, h.1⟩⟩

theorem PiecesAtMost.mean (h : PiecesAtMost f most) (lt : low < high) :
    0 < (high - low) / most ∧ most * ((high - low) / most) = high - low := by
  obtain ⟨B, _, few⟩ := h
  have positive : 0 < most := by have := cast_nonneg (K := K) B.length; grind only
  refine ⟨?_, by have : most ≠ 0 := (by grind only); grind only⟩
  rw [Lean.Grind.Field.div_eq_mul_inv]
  exact mul_pos (by grind only) (inv_pos positive)

/-- Some piece is as long as the mean. -/
theorem stretches_largest (target each : K → K) (low high bound : K) (few : PiecesAtMost f most)
    (lt : low < high) (close : ∀ x, low ≤ x → x ≤ high → abs (target x - f x) ≤ bound)
    (errs : ∀ a h c d, low ≤ a → 0 < h → a + h ≤ high →
      (∀ x, a ≤ x → x ≤ a + h → abs (target x - (c * x + d)) ≤ bound) → each h ≤ bound) :
    each ((high - low) / most) ≤ bound := byContradiction fun beyond => by
  obtain ⟨n, short, steps⟩ := few.steps lt
  obtain ⟨wide, fills⟩ := few.mean lt
  generalize (high - low) / most = h at *
  replace steps : Steps (fun u v => v < u + h) n low high := steps.imp fun u v _ _ _ ⟨l, r, c, d, line⟩ =>
    Std.not_le.1 fun long => beyond <| errs u h c d l wide (Std.le_trans long r) fun x a b =>
      line x a (Std.le_trans b long) ▸ close x (Std.le_trans l a) (Std.le_trans (Std.le_trans b long) r)
  clear errs close few beyond
  have total (n : Nat) : ∀ a, Steps (fun u v => v < u + h) n a high → a = high ∧ (n : K) = 0 ∨ high < a + n * h := by
    induction n with
    | zero => exact fun _ same => .inl ⟨same, cast_zero⟩
    | succ n ih =>
      intro a ⟨c, _, first, rest⟩
      rw [cast_succ]
      right
      obtain ⟨_, zero⟩ | _ := ih c rest
      · rw [zero]; clear ih; grind only
      · clear ih; grind only
  have := total n low steps
  have := @mul_nonneg K _ (most - n) h (by grind only) (Std.le_of_lt wide)
  clear total
  grind only

/-- Each piece errs by at least the tangent of `each` at the mean length, and these add up. -/
theorem stretches_integral (size target each slope : K → K) (first low high last : K)
    (few : PiecesAtMost f most) (nonneg : ∀ gap, 0 ≤ size gap)
    (part : first ≤ low ∧ low < high ∧ high ≤ last)
    (convex : ∀ g h, 0 < g → 0 < h → each h + slope h * (g - h) ≤ each g ∧ each h ≤ slope h * h)
    (errs : ∀ a h c d, low ≤ a → 0 < h → a + h ≤ high →
      IntegralAtLeast (fun x => size (target x - (c * x + d))) a (a + h) (each h)) :
    IntegralAtLeast (fun x => size (target x - f x)) first last (most * each ((high - low) / most)) := by
  obtain ⟨n, short, steps⟩ := few.steps part.2.1
  obtain ⟨wide, fills⟩ := few.mean part.2.1
  generalize (high - low) / most = h at *
  have none {a b : K} := integralAtLeast_zero (f := fun x => size (target x - f x)) (a := a) (b := b)
    fun _ => nonneg _
  have total (n : Nat) : ∀ a, Steps (fun u v => low ≤ u ∧ v ≤ high ∧ AffineOn f u v) n a high →
      IntegralAtLeast (fun x => size (target x - f x)) a high
        (n * (each h - slope h * h) + slope h * (high - a)) := by
    induction n with
    | zero =>
      intro a same
      cases same
      exact none.mono (by rw [cast_zero]; clear convex errs none nonneg; grind only)
    | succ n ih =>
      intro a ⟨b, lt, ⟨l, r, c, d, line⟩, rest⟩
      obtain ⟨g, rfl⟩ : ∃ g, b = a + g := ⟨b - a, by clear convex errs none nonneg ih line; grind only⟩
      have long : 0 < g := by clear convex errs none nonneg ih line; grind only
      have tangent := (convex g h long wide).1
      refine (((errs a g c d l long r).above fun x l r => ?_).append (ih _ rest) (Std.le_of_lt lt) rest.le).mono ?_
      · simp only [line x l r, Std.le_refl]
      · rw [cast_succ]; clear convex errs none nonneg ih line; grind only
  have le := Std.le_of_lt part.2.1
  refine (none.append ((total n low steps).append none le part.2.2) part.1 (Std.le_trans le part.2.2)).mono ?_
  have low := (convex h h wide wide).2
  clear convex errs none nonneg total
  have := @mul_nonneg K _ (most - n) (slope h * h - each h) (by grind only) (by grind only)
  rw [← fills]
  clear fills
  grind only

end Depthsep
