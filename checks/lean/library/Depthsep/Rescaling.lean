import Depthsep.Chain
import Depthsep.Intervals
/-! Free weights can scale the input, so an interval holds as many pieces as the whole line. -/
namespace Depthsep
variable {K : Type} [OrderedField K] {A : Architecture} {B : List K} {D : K → Prop} {f : K → K} {p : K}

theorem Breaks.rescale (breaks : Breaks B f) {s : K} (positive : 0 < s) (t : K) :
    ∃ C : List K, C.length = B.length ∧ Breaks C fun x => f (s * x + t) := by
  obtain ⟨e, _, inverse⟩ := exists_inverse positive
  have mono (x y : K) (le : x ≤ y) : s * x + t ≤ s * y + t := by
    have := @mul_nonneg K _ s (y - x); clear inverse; grind only
  refine ⟨B.map fun p => e * (p - t), by simp, fun u v free => ?_⟩
  obtain ⟨a, b, line⟩ := breaks (s * u + t) (s * v + t) fun p mem => by
    have back : s * (e * (p - t)) + t = p := by clear mono free; grind only
    exact (free _ (List.mem_map_of_mem mem)).imp (back ▸ mono _ _ ·) (back ▸ mono _ _ ·)
  exact ⟨a * s, a * t + b, fun x l r => (line _ (mono _ _ l) (mono _ _ r)).trans (by grind only)⟩

/-- Some network needs, inside `D`, as many breakpoints as this one does on the line. -/
theorem Computes.squeeze (h : Computes A f) {low high : K} (lt : low < high)
    (inside : ∀ x, low ≤ x → x ≤ high → D x) : ∃ small, Computes A small ∧
      ∀ g, (∀ x, D x → g x = small x) → ∀ C, Breaks C g → ∃ B : List K, B.length = C.length ∧ Breaks B f := by
  obtain ⟨_, breaks⟩ := h.breaks
  obtain ⟨a, b, window⟩ := breaks.window
  obtain ⟨long, above⟩ := exists_above [0, b - a]
  simp only [List.forall_mem_cons] at above
  obtain ⟨c, positive, inverse⟩ := exists_inverse above.1
  have rises := @mul_pos K _ (high - low) c (by grind only) positive
  have onto : (high - low) * c * long = high - low := by clear window inside above; grind only
  generalize (high - low) * c = s at rises onto
  clear inverse
  obtain ⟨e, _, undo⟩ := exists_inverse rises
  refine ⟨_, h.shift e (a - e * low), fun g same C others => ?_⟩
  obtain ⟨B, length, moved⟩ := others.rescale rises (low - s * a)
  refine ⟨B, length, window _ (fun x ⟨_, _⟩ => ?_) B moved⟩
  have := @mul_nonneg K _ s (x - a) (Std.le_of_lt rises) (by grind only)
  have := @mul_nonneg K _ s (long - (x - a)) (Std.le_of_lt rises) (by have := above.2.1; grind only)
  rw [same _ (inside _ (by clear undo window; grind only) (by clear undo window; grind only))]
  congr 1
  clear window onto
  grind only

theorem Attains.on (h : Attains A p) {low high : K} (lt : low < high)
    (inside : ∀ x, low ≤ x → x ≤ high → D x) : AttainsOn A D p :=
  let ⟨_, computes, pieces⟩ := h
  (computes.squeeze lt inside).imp fun _ => And.imp_right fun needs g same C breaks =>
    let ⟨B, length, enough⟩ := needs g same C breaks
    length ▸ pieces B enough

theorem AttainsOn.line (h : AttainsOn A D p) : Attains A p :=
  h.imp fun f => And.imp_right fun hard => hard f fun _ _ => rfl

theorem AtMostOn.line (h : AtMostOn A D p) {low high : K} (lt : low < high)
    (inside : ∀ x, low ≤ x → x ≤ high → D x) : AtMost A p := fun _ computes =>
  let ⟨small, squeezed, needs⟩ := computes.squeeze lt inside
  let ⟨g, ⟨C, breaks, few⟩, same⟩ := h small squeezed
  (needs g same C breaks).imp fun _ ⟨length, enough⟩ => ⟨enough, length ▸ few⟩

/-- Some function has just `n` pieces on an interval, so a universal architecture attains that. -/
theorem UniversalOnIntervals.attains (h : UniversalOnIntervals A p) (n : Nat) (le : (n : K) ≤ p) :
    Attains A (n : K) := by
  rcases Nat.eq_zero_or_pos n with rfl | some
  · exact ⟨_, outputs_zero, fun B _ => cast_succ (K := K) _ ▸ cast_le.2 (Nat.zero_le _)⟩
  obtain ⟨f, a, b, _, hard, few⟩ := (attains_chain (K := K) n n (Nat.le_refl _)).cut n some (by
    have large := cast_one (K := K) ▸ cast_le.2 some
    have := mul_nonneg (cast_nonneg n) (b := (n : K) - 1) (by grind only)
    grind only)
  exact (h f a b (few.mono le)).imp fun g => And.imp_right (hard g)

end Depthsep
