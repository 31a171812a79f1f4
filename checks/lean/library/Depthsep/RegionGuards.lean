import Depthsep.Points
import Depthsep.Regions
import Depthsep.Tally
import Depthsep.Integrals
/-! Small theorems both ways, about the definitions of regions, counts and integrals. -/
namespace Depthsep.Guards
variable {K : Type} [OrderedField K]

private def twoNeurons : Architecture := ⟨.feedforward, .relu, [⟨2, 1⟩]⟩

/-- `relu x + relu y`, whose regions are the four quadrants. -/
private def quadrants : Weights := ⟨[[[0, 1, 0], [0, 0, 1]]], [0, 1, 1]⟩

private theorem splits : Splits .feedforward .relu [⟨2, 1⟩] 2 ((4 : Nat) : K) :=
  (Splits.nil.cons (cuts_patterns 2 rfl rfl)).mono (by
    rw [← cast_pow, Lean.Grind.Semiring.mul_one]; exact Std.le_refl _)

theorem four_regions : RegionsAttained twoNeurons 2 ((4 : Nat) : K) :=
  quadrants.regions [[-1, -1], [-1, 1], [1, -1], [1, 1]] (by decide +kernel)

theorem not_three_regions : ¬RegionsAtMost twoNeurons 2 ((3 : Nat) : K) :=
  fun h => absurd (cast_le.1 (four_regions.le h)) (by decide)

theorem not_five_regions : ¬RegionsAttained twoNeurons 2 ((5 : Nat) : K) :=
  fun h => absurd (cast_le.1 (h.le splits.regions)) (by decide)

theorem four_linear_regions : LinearRegionsAttained twoNeurons 2 ((4 : Nat) : K) :=
  quadrants.linearRegions [[-1, -1], [-1, 1], [1, -1], [1, 1]] (by decide +kernel)

theorem not_three_linear_regions : ¬LinearRegionsAtMost twoNeurons 2 ((3 : Nat) : K) :=
  fun h => absurd (cast_le.1 (four_linear_regions.le h)) (by decide)

theorem not_five_linear_regions : ¬LinearRegionsAttained twoNeurons 2 ((5 : Nat) : K) :=
  fun h => absurd (cast_le.1 (h.le splits.linearRegions)) (by decide)

theorem two_neurons_not_within_one : ¬Includes K twoNeurons ⟨.feedforward, .relu, [⟨1, 1⟩]⟩ 2 := by
  intro includes
  have one : Splits .feedforward .relu [⟨1, 1⟩] 2 ((2 : Nat) : K) :=
    (Splits.nil.cons (cuts_patterns 2 rfl rfl)).mono (by
      rw [← cast_pow, Lean.Grind.Semiring.mul_one]; exact Std.le_refl _)
  obtain ⟨hidden, f, network, many⟩ := four_linear_regions (K := K)
  obtain ⟨others, small⟩ := includes hidden f network
  obtain ⟨regions, linear, few⟩ := one.linearRegions others f small
  exact absurd (cast_le.1 (Std.le_trans (many regions linear) few)) (by decide)

theorem relu_has_one_break : breakCount (relu : K → K) = 1 :=
  count_exactly [0] _ trivial fun x => by
    simp only [hasSlopes_relu.eq, List.foldr]
    grind only

theorem area_of_a_triangle : IsIntegral (fun x : K => x) 0 1 (1 / 2) :=
  (isIntegral_polynomial 0 1 0 0 0 0 fun x _ _ => by unfold quintic; grind only).congr
    (by unfold primitive; grind only)

theorem triangle_is_below_its_square : ¬IntegralAtLeast (fun x : K => x) 0 1 2 := fun h => by
  have := h _ (.step 1 (by grind only) (fun _ _ r => r) (.empty 1))
  grind only

end Depthsep.Guards
