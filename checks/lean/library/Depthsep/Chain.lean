import Depthsep.Stacking
/-! In a fully linked layer, neuron `j` can add `j` breakpoints. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {B : List K} {g h : K → K} {a b : K} {n : Nat}

/-- If `g` is zero at no breakpoint, each sign change gives `relu g` a kink that is no breakpoint. -/
theorem SignSteps.kinks (steps : SignSteps g n a b) (breaks : Breaks B g) (off : ∀ p ∈ B, g p ≠ 0) :
    ∃ Z : List K, Z.length = n ∧ Z.Nodup ∧ ∀ z ∈ Z, a < z ∧ z ∉ B ∧ Kink (fun x => relu (g x)) z := by
  induction n generalizing a with
  | zero => exact ⟨[], rfl, by simp, by simp⟩
  | succ n ih =>
    obtain ⟨c, lt, change, rest⟩ := steps
    obtain ⟨Z, length, differ, kinks⟩ := ih rest
    replace change := mul_neg_iff.1 change
    obtain ⟨lo, hi, _, _, clear⟩ := exists_near ((a :: c :: B).map g) 0
    simp only [List.forall_mem_map, List.forall_mem_cons] at clear
    obtain ⟨ha, hc, clear⟩ := clear
    obtain ⟨s, z, _, _, onto⟩ := Across.lap (f := g) (lo := lo / 2) (hi := hi / 2) (u := a) (v := c)
      (B := B) (by unfold Across; clear clear kinks ih off; grind only) lt (by grind only)
      (fun p hp => by have := clear p hp; have := off p hp; clear clear kinks ih off; grind only)
      fun x y _ _ => breaks x y
    have origin := onto 0 (by grind only) (by grind only)
    rw [show s * 0 + z = z by grind only] at origin
    refine ⟨z :: Z, by simp [length], List.nodup_cons.2 ⟨fun mem => ?_, differ⟩,
      List.forall_mem_cons.2 ⟨⟨origin.1, fun mem => off z mem origin.2.2, ?_⟩,
        fun y mem => ⟨Std.lt_trans lt (kinks y mem).1, (kinks y mem).2⟩⟩⟩
    · exact Std.lt_irrefl (Std.lt_trans (kinks z mem).1 origin.2.1)
    rintro u v l r ⟨α, β, line⟩
    clear ih kinks clear off ha hc change
    obtain ⟨e, positive, inverse⟩ := exists_inverse (a := abs s + 1) (by grind only [abs, maximum])
    obtain ⟨δ, small, _, _⟩ : ∃ δ, 0 < δ ∧ u ≤ z - δ ∧ z + δ ≤ v :=
      ⟨minimum (z - u) (v - z), by grind only [minimum]⟩
    obtain ⟨y, _, _, _, near⟩ : ∃ y, 0 < y ∧ lo / 2 ≤ -y ∧ y ≤ hi / 2 ∧ y ≤ δ * e :=
      have := mul_pos small positive
      ⟨minimum (δ * e) (minimum (-lo / 2) (hi / 2)), by clear onto line inverse; grind only [minimum]⟩
    have size : y * (abs s + 1) ≤ δ := by
      have := @mul_nonneg K _ (δ * e - y) (abs s + 1) (by grind only) (by grind only [abs, maximum])
      rw [show (δ * e - y) * (abs s + 1) = δ - y * (abs s + 1) by grind only] at this
      grind only
    have := @mul_nonneg K _ y (abs s - s) (by grind only) (by grind only [abs, maximum])
    have := @mul_nonneg K _ y (abs s + s) (by grind only) (by grind only [abs, maximum])
    clear inverse near
    have above := line (s * y + z) (by grind only) (by grind only)
    have below := line (s * -y + z) (by grind only) (by grind only)
    have middle := line z (Std.le_of_lt l) (Std.le_of_lt r)
    simp only [(onto y (by grind only) ‹_›).2.2, (onto (-y) ‹_› (by grind only)).2.2, origin.2.2]
      at above below middle
    clear onto line
    grind only [relu, maximum]

/-- A line that is small enough, less `relu g`, has the other sign than `g` at each point. -/
theorem SignSteps.flipped {z : K} (steps : SignSteps g n a b) (lt : b < z) :
    ∃ δ, 0 < δ ∧ ∀ e, 0 < e → e < δ →
      (g a ≠ 0 → g a * (e * (z - a) - relu (g a)) < 0) ∧
      SignSteps (fun x => e * (z - x) - relu (g x)) n a b := by
  have point (x : K) (lt : x < z) : ∃ δ, 0 < δ ∧ ∀ e, 0 < e → e < δ → g x ≠ 0 →
      g x * (e * (z - x) - relu (g x)) < 0 := by
    obtain ⟨c, positive, inverse⟩ := exists_inverse (a := z - x) (by grind only)
    by_cases up : 0 < g x
    · refine ⟨_, mul_pos up positive, fun e _ small _ => mul_neg_iff.2 (.inr ⟨up, ?_⟩)⟩
      have := @mul_pos K _ (g x * c - e) (z - x) (by grind only) (by grind only)
      rw [show (g x * c - e) * (z - x) = g x - e * (z - x) by grind only] at this
      clear inverse
      grind only [relu, maximum]
    · refine ⟨_, positive, fun e he _ _ => mul_neg_iff.2 (.inl ?_)⟩
      have := @mul_pos K _ e (z - x) he (by grind only)
      clear inverse
      grind only [relu, maximum]
  induction n generalizing a with
  | zero =>
    obtain ⟨δ, positive, flips⟩ := point a (steps ▸ lt)
    exact ⟨δ, positive, fun e l r => ⟨flips e l r, steps⟩⟩
  | succ n ih =>
    obtain ⟨δ, _, flips⟩ := point a (Std.lt_of_le_of_lt steps.le lt)
    obtain ⟨c, before, change, rest⟩ := steps
    obtain ⟨ε, _, later⟩ := ih rest
    clear point ih
    refine ⟨minimum δ ε, by grind only [minimum], fun e l r => ?_⟩
    have here := flips e l (by grind only [minimum])
    obtain ⟨there, rest⟩ := later e l (by grind only [minimum])
    refine ⟨here, c, before, ?_, rest⟩
    clear flips later rest
    simp only [mul_neg_iff] at change here there ⊢
    generalize e * (z - a) - relu (g a) = x, e * (z - c) - relu (g c) = y at here there ⊢
    grind only

/-- The next neuron's sum changes sign once more, ends below zero too, and is zero nowhere in `B`. -/
theorem SignSteps.next (steps : SignSteps g n a b) (ends : g b < 0) (B : List K) :
    ∃ e z c, SignSteps (fun x => e * (z - x) - relu (g x)) (n + 1) a c ∧
      e * (z - c) - relu (g c) < 0 ∧ ∀ p ∈ B, e * (z - p) - relu (g p) ≠ 0 := by
  obtain ⟨z, beyond⟩ := exists_above (b :: B)
  have lt := beyond b List.mem_cons_self
  obtain ⟨δ, positive, flipped⟩ := steps.flipped lt
  obtain ⟨e, _, l, _, _, clear⟩ := exists_gap (B.map fun p => relu (g p) / (z - p)) positive
  have rest := (flipped e l (by grind only)).2
  clear flipped
  have far : e * (z - (z + 1)) - relu (g (z + 1)) < 0 := by grind only [relu, maximum]
  have := @mul_pos K _ e (z - b) l (by grind only)
  refine ⟨e, z, z + 1, rest.append (.one (by grind only)
    (mul_neg_iff.2 (.inr ⟨by grind only [relu, maximum], far⟩))), far, fun p hp zero => ?_⟩
  have avoids := clear _ (List.mem_map_of_mem hp)
  have : z - p ≠ 0 := by have := beyond p (List.mem_cons_of_mem _ hp); grind only
  rw [show relu (g p) / (z - p) = e by clear clear beyond avoids; grind only] at avoids
  grind only

theorem attains_chain (width chain : Nat) (long : width ≤ chain) :
    Attains ⟨.linked, .relu, [⟨width, chain⟩]⟩ ((width : K) * (width + 1) / 2 + 1) := by
  suffices ∃ (neurons : List (K → K)) (L : List K), Neurons .linked .relu chain [fun x => x] neurons ∧
      neurons.length = width ∧ L.Nodup ∧ (L.length : K) = width * (width + 1) / 2 ∧
      (∀ p ∈ L, ∃ h ∈ neurons, Kink h p) ∧ (∃ B, ∀ h ∈ neurons, Breaks B h) ∧
      ∃ g a b, neurons.headD (fun _ => 0) = (fun x => relu (g x)) ∧ SignSteps g width a b ∧ g b < 0 by
    obtain ⟨neurons, L, layer, length, differ, count, kinks, _⟩ := this
    obtain ⟨mix, affine, keeps⟩ := exists_generic_mix neurons neurons (fun _ h => h) L
    exact ⟨mix, outputs_cons.2 ⟨_, _, layer, length, rfl, outputs_nil.2 affine⟩,
      count ▸ pieces_of_kinks differ fun p hp => let ⟨h, mem, kink⟩ := kinks p hp; keeps p hp h mem kink⟩
  induction width with
  | zero =>
    exact ⟨[], [], .nil, rfl, by simp, by rw [List.length_nil, cast_zero]; grind only, by simp,
      ⟨[], by simp⟩, fun _ => -1, 0, 0, funext fun _ => by simp only [List.headD]; grind only [relu, maximum],
      rfl, by grind only⟩
  | succ j ih =>
    obtain ⟨neurons, L, layer, length, differ, count, kinks, ⟨B, all⟩, g, a, b, head, steps, ends⟩ :=
      ih (by omega)
    clear ih
    have linked (x) : link .linked chain neurons x = relu (g x) := by
      rw [← congrFun head x, link, Nat.mod_eq_of_lt (by omega)]
      cases neurons <;> simp
    obtain ⟨e, z, c, more, below, off⟩ := steps.next ends B
    have breaks : Breaks B fun x => e * (z - x) - relu (g x) := by
      refine ((breaks_id.add (-e) (breaks_const (e * z))).congr (by grind only)).sub ?_
      rw [← head]
      cases neurons
      · exact breaks_const 0
      · exact all _ List.mem_cons_self
    obtain ⟨Z, many, distinct, new⟩ := more.kinks breaks off
    obtain ⟨C, _, after⟩ := breaks.maximum (breaks_const 0)
    have longer := layer.relu (g := fun x => e * (z - x))
      (((Affine.source (f := fun x => x) (by simp [reads])).scale (-e) (e * z)).congr (by grind only))
    simp only [linked] at longer
    refine ⟨_, Z ++ L, longer, by simp [length], List.nodup_append.2 ⟨distinct, differ, ?_⟩,
      by simp only [List.length_append, many, cast_add, cast_one, count]; grind only,
      List.forall_mem_append.2 ⟨fun p hp => ⟨_, List.mem_cons_self, (new p hp).2.2⟩,
        fun p hp => (kinks p hp).imp fun _ => .imp_left (List.mem_cons_of_mem _)⟩,
      ⟨C ++ B, List.forall_mem_cons.2 ⟨after, fun h mem => (all h mem).mono fun _ => List.mem_append_right _⟩⟩,
      _, a, c, rfl, more, below⟩
    rintro p hp _ old rfl
    obtain ⟨h, mem, kink⟩ := kinks p old
    exact (new p hp).2.1 (kink.mem (all h mem))

end Depthsep
