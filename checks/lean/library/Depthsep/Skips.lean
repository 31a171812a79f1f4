import Depthsep.Padding
/-! One dense layer is a DenseNet of single neurons, but for a multiple of the input. -/
namespace Depthsep
variable {K : Type} [OrderedField K] {σ : Activation} {p : K} {f : K → K} {earlier : List (K → K)}

theorem layers_cons (n : Nat) (l : Layer) : layers (n + 1) (fun _ => l) = l :: layers n fun _ => l := by
  simp [layers, List.map_const', List.replicate_succ]

theorem Outputs.gather {n : Nat} (layer : Neurons .dense σ 1 [fun x => x] earlier)
    (h : Outputs .densenet σ (layers n fun _ => ⟨1, 1⟩) (earlier ++ [fun x => x]) f) :
    ∃ all, Neurons .dense σ 1 [fun x => x] all ∧ all.length = earlier.length + n ∧
      Affine (all ++ [fun x => x]) f := by
  induction n generalizing earlier with
  | zero => exact ⟨_, layer, rfl, outputs_nil.1 h⟩
  | succ n ih =>
    rw [layers_cons] at h
    obtain ⟨neurons, next, one, width, hands, rest⟩ := outputs_cons.1 h
    cases hands
    obtain _ | @⟨before, g, _, affine⟩ := one
    · cases width
    obtain rfl : before = [] := by simpa using width
    have longer := layer.cons g fun r => (affine r).mono (by simp [reads, or_comm])
    obtain ⟨all, layer, length, output⟩ := ih longer (by simpa [link] using rest)
    exact ⟨all, layer, by simp at length; omega, output⟩

theorem Attains.gather {n : Nat} (h : Attains ⟨.densenet, σ, layers n fun _ => ⟨1, 1⟩⟩ p) :
    Attains ⟨.dense, σ, [⟨n, 1⟩]⟩ p := by
  obtain ⟨f, computes, pieces⟩ := h
  obtain ⟨all, layer, length, output⟩ := Outputs.gather (earlier := []) .nil computes
  obtain ⟨a, g, mix, same⟩ : ∃ a g, Affine all g ∧ ∀ x, f x = a * x + g x := by
    clear computes pieces
    induction output with
    | bias b => exact ⟨0, _, .bias b, by grind only⟩
    | add w mem _ ih =>
      obtain ⟨a, g, mix, same⟩ := ih
      rcases List.mem_append.1 mem with mem | mem
      · exact ⟨a, _, .add w mem mix, fun x => by simp only [same]; grind only⟩
      · cases List.mem_singleton.1 mem
        exact ⟨w + a, g, mix, fun x => by simp only [same]; grind only⟩
  exact ⟨g, outputs_cons.2 ⟨_, _, layer, by simpa using length, rfl, outputs_nil.2 mix⟩,
    fun B breaks => pieces B ((breaks_id.add a breaks).congr same)⟩

end Depthsep
