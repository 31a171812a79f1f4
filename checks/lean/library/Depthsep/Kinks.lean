import Depthsep.Pieces
/-! The points where a function really bends. Almost every mix of functions keeps them all. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {B C : List K} {f g : K → K} {p : K}

def Kink (f : K → K) (p : K) : Prop := ∀ u v, u < p → p < v → ¬AffineOn f u v

theorem exists_near (L : List K) (p : K) :
    ∃ u v, u < p ∧ p < v ∧ ∀ q ∈ L, q = p ∨ q ≤ u ∨ v ≤ q := by
  induction L with
  | nil => exact ⟨p - 1, p + 1, by grind, by grind, by simp⟩
  | cons q L ih =>
    obtain ⟨u, v, _, _, _⟩ := ih
    by_cases u < q ∧ q < p
    · exact ⟨q, v, by grind, by grind, by grind⟩
    by_cases p < q ∧ q < v
    · exact ⟨u, q, by grind, by grind, by grind⟩
    exact ⟨u, v, by grind, by grind, by grind⟩

theorem Kink.mem (kink : Kink f p) (breaks : Breaks B f) : p ∈ B := by
  obtain ⟨u, v, l, r, _⟩ := exists_near B p
  exact byContradiction fun _ => kink u v l r (breaks u v (by grind))

theorem not_kink : ¬Kink f p ↔ ∃ u v, u < p ∧ p < v ∧ AffineOn f u v := by simp [Kink]

/-- Two functions without a kink at `p` are affine on one interval around it. -/
theorem both_affine (hf : ¬Kink f p) (hg : ¬Kink g p) :
    ∃ u v, u < p ∧ p < v ∧ AffineOn f u v ∧ AffineOn g u v := by
  obtain ⟨u, v, _, _, hf⟩ := not_kink.1 hf
  obtain ⟨u', v', _, _, hg⟩ := not_kink.1 hg
  exact ⟨maximum u u', minimum v v', by grind [maximum], by grind [minimum],
    hf.mono (by grind [maximum]) (by grind [minimum]),
    hg.mono (by grind [maximum]) (by grind [minimum])⟩

theorem Breaks.drop (breaks : Breaks (p :: B) f) (smooth : ¬Kink f p) : Breaks B f := by
  intro u v free
  by_cases p ≤ u ∨ v ≤ p
  · exact breaks u v (by grind)
  obtain ⟨a, b, _, _, near⟩ := not_kink.1 smooth
  have left := breaks u p (by grind)
  have right := breaks p v (by grind)
  have middle : AffineOn f (Depthsep.maximum a u) (minimum b v) :=
    near.mono (by grind [Depthsep.maximum]) (by grind [minimum])
  exact (left.glue middle (by grind [Depthsep.maximum]) (by grind [Depthsep.maximum])
    (by grind [minimum])).glue right (by grind) (by grind [minimum]) (by grind [minimum])

/-- The kinks are the only breakpoints that are needed. -/
theorem Breaks.of_kinks (breaks : Breaks B f) (all : ∀ p ∈ B, Kink f p → p ∈ C) : Breaks C f := by
  replace breaks : Breaks (B ++ C) f := breaks.mono (by grind)
  induction B with
  | nil => exact breaks
  | cons p B ih =>
    apply ih (by grind)
    by_cases kink : Kink f p
    · exact breaks.mono (by grind)
    · exact Breaks.drop breaks kink

/-- At one point, only one weight can cancel a kink. -/
theorem one_bad_weight (kink : Kink f p ∨ Kink g p) :
    ∃ bad, ∀ w, w ≠ bad → Kink (fun x => w * f x + g x) p := by
  by_cases some : ∃ bad, ¬Kink (fun x => bad * f x + g x) p
  case neg => exact ⟨0, fun w _ => byContradiction fun smooth => some ⟨w, smooth⟩⟩
  obtain ⟨bad, first⟩ := some
  refine ⟨bad, fun w ne => byContradiction fun second => ?_⟩
  obtain ⟨u, v, l, r, first, second⟩ := both_affine first second
  obtain ⟨c, inverse⟩ : ∃ c, (w - bad) * c = 1 := ⟨(w - bad)⁻¹, by grind⟩
  have hf : AffineOn f u v :=
    ((first.add (-1) second).add c (breaks_const (B := []) 0 u v (by simp))).congr (by grind)
  have hg : AffineOn g u v := (hf.add (-w) second).congr (by grind)
  exact kink.elim (· u v l r hf) (· u v l r hg)

/-- Some mix of the sources bends at each point of `L` at which one of them does. -/
theorem exists_generic_mix (all sources : List (K → K)) (sub : ∀ s ∈ sources, s ∈ all)
    (L : List K) : ∃ mix, Affine all mix ∧ ∀ p ∈ L, ∀ s ∈ sources, Kink s p → Kink mix p := by
  induction sources with
  | nil => exact ⟨_, .bias 0, by simp⟩
  | cons f sources ih =>
    obtain ⟨g, affine, keeps⟩ := ih (by grind)
    have each (p : K) :
        ∃ bad, Kink f p ∨ Kink g p → ∀ w, w ≠ bad → Kink (fun x => w * f x + g x) p :=
      if kink : Kink f p ∨ Kink g p then (one_bad_weight kink).imp fun _ h _ => h
      else ⟨0, fun h => absurd h kink⟩
    obtain ⟨bad, each⟩ := axiomOfChoice each
    obtain ⟨w, above⟩ := exists_above (L.map bad)
    refine ⟨_, .add w (sub f (by simp)) affine, fun p hp s hs kink => each p ?_ w ?_⟩
    · rcases List.mem_cons.1 hs with rfl | hs
      · exact .inl kink
      · exact .inr (keeps p hp s hs kink)
    · have := above (bad p) (List.mem_map_of_mem hp)
      grind

theorem common_breaks {sources : List (K → K)} (each : ∀ s ∈ sources, ∃ B, Breaks B s) :
    ∃ B, ∀ s ∈ sources, Breaks B s := by
  induction sources with
  | nil => exact ⟨[], by simp⟩
  | cons f sources ih =>
    obtain ⟨B, hB⟩ := ih fun s hs => each s (by simp [hs])
    obtain ⟨C, hC⟩ := each f (by simp)
    exact ⟨B ++ C, List.forall_mem_cons.2
      ⟨hC.mono (by grind), fun s hs => (hB s hs).mono (by grind)⟩⟩

/-- Some mix of piecewise-linear functions needs every breakpoint that one of them needs. -/
theorem exists_worst_mix {sources : List (K → K)} (each : ∀ s ∈ sources, ∃ B, Breaks B s) :
    ∃ mix, Affine sources mix ∧ ∀ B, Breaks B mix → ∀ s ∈ sources, Breaks B s := by
  obtain ⟨L, common⟩ := common_breaks each
  obtain ⟨mix, affine, keeps⟩ := exists_generic_mix sources sources (fun _ h => h) L
  exact ⟨mix, affine, fun B breaks s hs =>
    (common s hs).of_kinks fun p hp kink => (keeps p hp s hs kink).mem breaks⟩

/-- Different kinks need different breakpoints. -/
theorem pieces_of_kinks {L : List K} (differ : L.Nodup) (kinks : ∀ p ∈ L, Kink f p) :
    PiecesAtLeast f ((L.length : K) + 1) := fun B breaks => by
  have sub : ∀ p ∈ L, p ∈ B := fun p hp => (kinks p hp).mem breaks
  have : L.length ≤ B.length := by
    clear kinks breaks
    induction L generalizing B with
    | nil => simp
    | cons p L ih =>
      have := ih (List.nodup_cons.1 differ).2 (B.erase p) fun q hq =>
        (List.mem_erase_of_ne (by grind)).2 (sub q (by simp [hq]))
      have := List.length_erase_of_mem (sub p (by simp))
      have := List.length_pos_of_mem (sub p (by simp))
      simp only [List.length_cons]
      omega
  have := (cast_le (K := K)).2 this
  grind

end Depthsep
