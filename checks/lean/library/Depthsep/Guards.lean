import Depthsep.Pieces
import Depthsep.Networks
/-! Small theorems both ways, to show that the definitions are neither empty nor trivial. -/
namespace Depthsep.Guards
variable {K : Type} [OrderedField K]

/-- There is an ordered field. -/
example : OrderedField Rat := {}

theorem relu_two_pieces : PiecesAtMost (relu : K → K) 2 := by
  refine ⟨[0], fun u v free => ?_, by simp only [List.length_singleton, cast_one]; grind⟩
  rcases free 0 (by simp) with _ | _
  · exact ⟨1, 0, by grind [relu, maximum]⟩
  · exact ⟨0, 0, by grind [relu, maximum]⟩

theorem relu_bends : ¬AffineOn (relu : K → K) (-1) 1 := fun ⟨a, b, line⟩ => by
  have := line (-1) (by grind) (by grind)
  have := line 0 (by grind) (by grind)
  have := line 1 (by grind) (by grind)
  grind [relu, maximum]

theorem relu_needs_two_pieces : PiecesAtLeast (relu : K → K) 2 :=
  (Bends.pieces (Steps.one (by grind) relu_bends)).mono (by rw [cast_one]; grind)

theorem relu_not_one_piece : ¬PiecesAtMost (relu : K → K) 1 := fun h => by
  have := relu_needs_two_pieces.le h
  grind

theorem relu_not_three_pieces : ¬PiecesAtLeast (relu : K → K) 3 := fun h => by
  have := h.le relu_two_pieces
  grind

theorem relu_keeps_its_sign : ¬ChangesSign (relu : K → K) 1 := fun ⟨a, _, c, _, change, _⟩ => by
  have := mul_neg_iff.1 change
  grind [relu, maximum]

theorem line_changes_sign : ChangesSign (fun x : K => x) 1 := ⟨-1, 1, .one (by grind) (by grind)⟩

theorem one_neuron_computes_relu : Computes ⟨.feedforward, .relu, [⟨1, 1⟩]⟩ (relu : K → K) :=
  outputs_cons.2 ⟨_, _, Neurons.nil.relu (g := fun x => x) (.source (by simp [reads])), rfl, rfl,
    outputs_nil.2 ((Affine.source List.mem_cons_self).congr (by simp [link]; grind))⟩

theorem no_layer_does_not : ¬Computes ⟨.feedforward, .relu, []⟩ (relu : K → K) := fun h =>
  let ⟨a, b, line⟩ := (outputs_nil.1 h).single
  relu_bends ⟨a, b, fun x _ _ => line x⟩

theorem one_neuron_attains_two : Attains ⟨.feedforward, .relu, [⟨1, 1⟩]⟩ (2 : K) :=
  ⟨_, one_neuron_computes_relu, relu_needs_two_pieces⟩

theorem one_neuron_exceeds_one : ¬AtMost ⟨.feedforward, .relu, [⟨1, 1⟩]⟩ (1 : K) :=
  fun h => relu_not_one_piece (h _ one_neuron_computes_relu)

example : binomialSum 4 2 = 1 + 4 + 6 := rfl

end Depthsep.Guards
