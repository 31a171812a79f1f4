import Depthsep.Padding
/-! Sharper bounds for leaky neurons: one alone never falls, so it passes each value only once. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {kind : Kind} {σ : Activation} {L M : List Layer} {P S p s : K}

/-- The layers make `P` pieces, and each bend of later layers adds at most `S`. -/
def Magnifies (kind : Kind) (σ : Activation) (L : List Layer) (P S : K) : Prop :=
  ∀ M q, AtMost ⟨kind, σ, M⟩ q → AtMost ⟨kind, σ, L ++ M⟩ (P + (q - 1) * S)

theorem AtMost.magnifies (h : AtMost ⟨kind, σ, L⟩ p) : Magnifies kind σ L p p := fun _ _ later =>
  (h.append later (Std.le_of_lt later.positive)).mono (by grind only)

theorem Magnifies.nil (kind : Kind) (σ : Activation) : Magnifies kind σ [] (1 : K) 1 := atMost_nil.magnifies

theorem Magnifies.layer (h : Magnifies kind σ L P S) (next : Magnifies kind σ M p s) :
    Magnifies kind σ (L ++ M) (P + (p - 1) * S) (S * s) := fun N q later =>
  List.append_assoc L M N ▸ (h _ _ (next N q later)).mono (by clear h next; grind only)

theorem Magnifies.mono {Q T : K} (h : Magnifies kind σ L P S) (few : P ≤ Q) (fewer : S ≤ T) :
    Magnifies kind σ L Q T := fun M q later => (h M q later).mono <| by
  obtain ⟨B, _, some⟩ := later _ outputs_zero
  have := cast_nonneg (K := K) B.length
  clear h
  have := @mul_nonneg K _ (q - 1) (T - S) (by grind only) (by grind only)
  grind only

theorem Magnifies.repeated (h : Magnifies kind σ L P S) (k : Nat) (layer : Nat → Layer)
    (Invariant : Nat → K → K → Prop) (start : Invariant 0 P S)
    (step : ∀ i < k, ∀ M P S, Magnifies kind σ M P S → Invariant i P S →
      ∃ Q T, Magnifies kind σ (M ++ [layer i]) Q T ∧ Invariant (i + 1) Q T) :
    ∃ P S, Magnifies kind σ (L ++ layers k layer) P S ∧ Invariant k P S :=
  through_layers (Magnifies kind σ) h k layer Invariant start step

theorem Magnifies.atMost (h : Magnifies kind σ L P S) : AtMost ⟨kind, σ, L⟩ P :=
  List.append_nil L ▸ (h [] 1 atMost_nil).mono (by clear h; grind only)

/-- `h` follows one line where it is positive and another where it is negative. So it passes each
breakpoint of `g` at most once. -/
theorem Breaks.after_two_lines {B : List K} {g h : K → K} (breaks : Breaks B g) (z a b c d : K)
    (sides : ∀ u v, z ≤ u ∨ v ≤ z → (∀ x, u ≤ x → x ≤ v → 0 ≤ h x ∧ h x = a * x + b) ∨
      ∀ x, u ≤ x → x ≤ v → h x ≤ 0 ∧ h x = c * x + d) :
    ∃ C : List K, C.length = B.length + 1 ∧ Breaks C fun x => g (h x) := by
  obtain ⟨zero, keeps⟩ := axiomOfChoice fun p : K =>
    line_keeps_sign (if 0 ≤ p then a else c) ((if 0 ≤ p then b else d) - p)
  refine ⟨z :: B.map zero, by simp, fun u v free => ?_⟩
  obtain ⟨side, free⟩ := List.forall_mem_cons.1 free
  replace keeps (p) (mem : p ∈ B) := keeps p u v (free _ (List.mem_map_of_mem mem))
  replace sides := sides u v side
  obtain ⟨s, t, line⟩ := breaks.line_on (S := fun y => ∃ x, u ≤ x ∧ x ≤ v ∧ h x = y) <| by
    rintro _ _ ⟨x, l, r, rfl⟩ ⟨y, l', r', rfl⟩ p mem
    have sign := keeps p mem
    clear keeps free
    by_cases above : 0 ≤ p <;> simp only [above, if_true, if_false] at sign <;>
      rcases sides with own | own <;> rcases sign with sign | sign <;>
      (have := own x l r; have := own y l' r'; have := sign x l r; have := sign y l' r'
       clear own sign; grind only)
  replace line (x) (l : u ≤ x) (r : x ≤ v) :=
    line _ _ _ ⟨x, l, r, rfl⟩ ⟨x, l, r, rfl⟩ (Std.le_refl _) (Std.le_refl _)
  clear keeps free
  obtain own | own := sides
  · exact ⟨s * a, s * b + t, fun x l r => (line x l r).trans (by rw [(own x l r).2]; clear own line; grind only)⟩
  · exact ⟨s * c, s * d + t, fun x l r => (line x l r).trans (by rw [(own x l r).2]; clear own line; grind only)⟩

theorem leaky_sides {a : K} (nonneg : 0 ≤ a) : ∃ up down : K, ∀ y,
    (0 ≤ y → 0 ≤ maximum y (a * y) ∧ maximum y (a * y) = up * y) ∧
    (y ≤ 0 → maximum y (a * y) ≤ 0 ∧ maximum y (a * y) = down * y) := by
  rcases Std.le_total (a := a) (b := 1) with small | large
  · refine ⟨1, a, fun y => ?_⟩
    have := @mul_nonneg K _ (1 - a) y; have := @mul_nonneg K _ (1 - a) (-y); have := @mul_nonneg K _ a (-y)
    grind only [maximum]
  · refine ⟨a, 1, fun y => ?_⟩
    have := @mul_nonneg K _ (a - 1) y; have := @mul_nonneg K _ (a - 1) (-y)
    grind only [maximum]

theorem magnifies_leaky (kind : Kind) (slope : Rat) (chain : Nat) (nonneg : 0 ≤ slope)
    (plain : ¬(kind = .residual ∨ kind = .densenet)) :
    Magnifies kind (.leaky slope) [⟨1, chain⟩] (2 : K) 1 := fun M q later f computes => by
  obtain ⟨neurons, next, layer, width, hands, rest⟩ := outputs_cons.1 computes
  obtain rfl : next = neurons := by cases kind <;> first | exact hands | simp at plain
  cases layer with
  | nil => cases width
  | @cons earlier g _ affine =>
    obtain rfl : earlier = [] := by simpa using width
    obtain ⟨s, t, line⟩ := Affine.single (s := fun x : K => x) (by simpa [reads] using affine 0)
    let h (x : K) := maximum (s * x + t) (ofRat slope * (s * x + t))
    obtain ⟨outer, network, same⟩ := rest.transport (new := [fun y : K => y]) (S := fun x y => y = h x)
      (List.forall_mem_singleton.2 ⟨_, .source List.mem_cons_self, fun x y same => by
        simp [same, h, Activation.apply, link, line, (by grind only : ∀ y : K, y - 0 = y)]⟩)
      (.single _) (.single _)
    obtain ⟨B, breaks, few⟩ := later outer network
    obtain ⟨z, keeps⟩ := line_keeps_sign s t
    obtain ⟨up, down, sides⟩ := leaky_sides (K := K) (ofRat_nonneg.2 nonneg)
    have spread (c x : K) : c * (s * x + t) = c * s * x + c * t := by
      rw [Lean.Grind.Semiring.left_distrib, Lean.Grind.Semiring.mul_assoc]
    obtain ⟨C, count, all⟩ := breaks.after_two_lines (h := h) z (up * s) (up * t) (down * s) (down * t)
      fun u v side => (keeps u v side).imp
        (fun sign x l r => ((sides _).1 (sign x l r)).imp_right (·.trans (spread _ _)))
        fun sign x l r => ((sides _).2 (sign x l r)).imp_right (·.trans (spread _ _))
    refine ⟨C, all.congr fun x => same x _ rfl, ?_⟩
    rw [count, cast_succ]
    generalize (B.length : K) = n at few
    exact (by grind only : ∀ n q : K, n + 1 ≤ q → n + 1 + 1 ≤ 2 + (q - 1) * 1) n q few

end Depthsep
