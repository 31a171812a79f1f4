import Depthsep.Binomials
import Depthsep.Networks
/-! Zaslavsky's upper bound, by deleting a hyperplane and restricting to it. -/
namespace Depthsep
open Classical
variable {K X : Type} [OrderedField K] {basis sources : List (X → K)} {S T : X → Prop} {f g : X → K}

/-- On the set `S`, the function `f` is an affine mix of the `basis`. -/
def Spanned (basis : List (X → K)) (S : X → Prop) (f : X → K) : Prop :=
  ∃ g, Affine basis g ∧ ∀ x, S x → f x = g x

theorem Affine.spanned (h : Affine basis f) : Spanned basis S f := ⟨f, h, fun _ _ => rfl⟩

theorem Spanned.on (h : Spanned basis S f) (part : ∀ x, T x → S x) : Spanned basis T f :=
  h.imp fun _ h => ⟨h.1, fun x hx => h.2 x (part x hx)⟩

theorem Spanned.trans (h : Spanned sources S f) (each : ∀ s ∈ sources, Spanned basis S s) :
    Spanned basis S f := by
  obtain ⟨g, affine, same⟩ := h
  obtain ⟨t, affine, also⟩ := affine.transport (S := fun x y => x = y ∧ S x) (new := basis)
    fun s hs => (each s hs).imp fun _ h => ⟨h.1, fun x _ ⟨same, hx⟩ => same ▸ h.2 x hx⟩
  exact ⟨t, affine, fun x hx => (same x hx).trans (also x x ⟨rfl, hx⟩)⟩

theorem Affine.uncons {s : X → K} (h : Affine (s :: basis) f) :
    ∃ w g, Affine basis g ∧ ∀ x, f x = w * s x + g x := by
  induction h with
  | bias b => exact ⟨0, _, .bias b, by grind⟩
  | add v mem _ ih =>
    obtain ⟨w, g, affine, same⟩ := ih
    rcases List.mem_cons.1 mem with rfl | mem
    · exact ⟨v + w, g, affine, fun x => by simp only [same x]; grind⟩
    · exact ⟨w, _, .add v mem affine, fun x => by simp only [same x]; grind⟩

theorem Affine.constant (h : Affine [] f) (x y : X) : f x = f y := h.determined (by simp)

/-- Where a mix that is not constant vanishes, one member of the basis can be left out. -/
theorem Affine.eliminate (h : Affine basis f) : (∀ x y, f x = f y) ∨
    ∃ fewer, fewer.length < basis.length ∧ ∀ s ∈ basis, Spanned fewer (f · = 0) s := by
  induction basis generalizing f with
  | nil => exact .inl h.constant
  | cons s basis ih =>
    obtain ⟨w, g, affine, same⟩ := h.uncons
    by_cases absent : w = 0
    · obtain rfl : f = g := funext (by grind)
      refine (ih affine).imp id fun ⟨fewer, shorter, spans⟩ => ⟨s :: fewer, by simpa, ?_⟩
      exact List.forall_mem_cons.2 ⟨(Affine.source List.mem_cons_self).spanned, fun t ht =>
        (spans t ht).imp fun _ h => ⟨h.1.mono fun _ => List.mem_cons_of_mem _, h.2⟩⟩
    · refine .inr ⟨basis, by simp, List.forall_mem_cons.2
        ⟨⟨_, affine.scale (-w⁻¹) 0, fun x zero => ?_⟩, fun t ht => (Affine.source ht).spanned⟩⟩
      have := same x
      grind

theorem pattern_cons {forms : List (X → K)} {x y : X} :
    pattern (f :: forms) x = pattern (f :: forms) y ↔
      (0 < f x ↔ 0 < f y) ∧ pattern forms x = pattern forms y := by
  simp only [pattern, List.map_cons, List.cons.injEq, decide_eq_decide]

theorem pattern_eq {forms : List (X → K)} {x y : X} :
    pattern forms x = pattern forms y ↔ ∀ h ∈ forms, (0 < h x ↔ 0 < h y) := by
  simp [pattern]

/-! ## Convex sets -/

variable {n : Nat} {basis forms : List ((Fin n → K) → K)} {S T : (Fin n → K) → Prop}
  {f : (Fin n → K) → K}

def Convex (S : (Fin n → K) → Prop) : Prop := ∀ x y, S x → S y → Segment S x y

theorem Convex.and (hS : Convex S) (hT : Convex T) : Convex fun x => S x ∧ T x :=
  fun x y hx hy t l r => ⟨hS x y hx.1 hy.1 t l r, hT x y hx.2 hy.2 t l r⟩

theorem Affine.between (h : Affine (coordinates n) f) (t : K) (x y : Fin n → K) :
    f (between t x y) = f x + t * (f y - f x) := by
  induction h with
  | bias b => grind
  | add w mem _ ih =>
    obtain ⟨i, _, rfl⟩ := List.mem_map.1 mem
    simp only [ih, Depthsep.between]
    grind

theorem convex_zeros (h : Affine (coordinates n) f) : Convex (f · = 0) :=
  fun x y hx hy t _ _ => by simp only [h.between, hx, hy]; grind

/-- The points of one pattern make a convex set: an intersection of half-spaces. -/
theorem convex_pattern (affine : ∀ h ∈ forms, Affine (coordinates n) h) (p : List Bool) :
    Convex (pattern forms · = p) := by
  rintro x y rfl same t l r
  refine pattern_eq.2 fun h mem => ?_
  have agree := pattern_eq.1 same h mem
  rw [(affine h mem).between]
  clear affine same mem
  by_cases rises : h x ≤ h y
  · have := @mul_nonneg K _ t (h y - h x) l (by grind)
    have := @mul_nonneg K _ (1 - t) (h y - h x) (by grind) (by grind)
    grind
  · have := @mul_nonneg K _ t (h x - h y) l (by grind)
    have := @mul_nonneg K _ (1 - t) (h x - h y) (by grind) (by grind)
    grind

/-- A convex set with points on both sides of a hyperplane meets it. -/
theorem Convex.meets (convex : Convex S) (affine : Affine (coordinates n) f) {x y : Fin n → K}
    (hx : S x) (hy : S y) (below : f x ≤ 0) (above : 0 < f y) : ∃ z, S z ∧ f z = 0 := by
  obtain ⟨c, positive, inverse⟩ := @exists_inverse K _ (f y - f x) (by grind)
  have := mul_pos above positive
  refine ⟨_, convex x y hx hy (-f x * c) (mul_nonneg (by grind) (by grind)) (by grind), ?_⟩
  rw [affine.between]
  grind

/-! ## The bound -/

/-- On a convex set of `r` dimensions, `m` affine forms take at most `binomialSum m r` patterns.

Delete one form. Each pattern of the others gives one pattern of all, and a second one only if it
occurs on the hyperplane of that form too, where there is one dimension less. -/
theorem zaslavsky {r : Nat} (convex : Convex S) (rank : basis.length ≤ r)
    (affine : ∀ h ∈ forms, Affine (coordinates n) h) (spanned : ∀ h ∈ forms, Spanned basis S h) :
    ∃ patterns : List (List Bool), patterns.length ≤ binomialSum forms.length r ∧
      ∀ x, S x → pattern forms x ∈ patterns := by
  induction forms generalizing S basis r with
  | nil => exact ⟨[[]], by simp [binomialSum], by simp [pattern]⟩
  | cons h forms ih =>
    obtain ⟨first, affine⟩ := List.forall_mem_cons.1 affine
    obtain ⟨⟨g, mix, same⟩, spanned⟩ := List.forall_mem_cons.1 spanned
    obtain ⟨deleted, few, all⟩ := ih convex rank affine spanned
    obtain ⟨cut, fewer, both⟩ : ∃ cut : List (List Bool),
        deleted.length + cut.length ≤ binomialSum (forms.length + 1) r ∧
        ∀ x y, S x → S y → pattern forms y = pattern forms x → h x ≤ 0 → 0 < h y →
          pattern forms x ∈ cut := by
      rcases mix.eliminate with constant | ⟨smaller, shorter, spans⟩
      · refine ⟨[], Nat.le_trans few (binomialSum_le_succ ..), fun x y hx hy _ below above => ?_⟩
        rw [same x hx, constant x y, ← same y hy] at below
        exact absurd above (Std.not_lt.2 below)
      obtain ⟨r, rfl⟩ : ∃ less, r = less + 1 := ⟨r - 1, by omega⟩
      obtain ⟨restricted, fewer, all⟩ := ih (basis := smaller) (r := r)
        (convex.and (convex_zeros first)) (by omega) affine fun t ht =>
          ((spanned t ht).on fun _ h => h.1).trans fun s hs =>
            (spans s hs).on fun x hx => (same x hx.1).symm.trans hx.2
      refine ⟨restricted, Nat.add_le_add few fewer, fun x y hx hy agree below above => ?_⟩
      obtain ⟨z, hz, zero⟩ := (convex.and (convex_pattern affine (pattern forms x))).meets first
        ⟨hx, rfl⟩ ⟨hy, agree⟩ below above
      exact hz.2 ▸ all z ⟨hz.1, zero⟩
    let on (p : List Bool) := ∃ y, S y ∧ pattern forms y = p ∧ 0 < h y
    refine ⟨deleted.map (fun p => decide (on p) :: p) ++ cut.map (false :: ·), by simpa,
      fun x hx => ?_⟩
    show decide (0 < h x) :: pattern forms x ∈ _
    by_cases agree : on (pattern forms x) ↔ 0 < h x
    · exact List.mem_append_left _ (List.mem_map.2 ⟨_, all x hx, by simp only [agree]⟩)
    have off : ¬0 < h x := fun above => agree ⟨fun _ => above, fun _ => ⟨x, hx, rfl, above⟩⟩
    obtain ⟨y, hy, shared, above⟩ : on (pattern forms x) := by simpa [off] using agree
    exact List.mem_append_right _
      (List.mem_map.2 ⟨_, both x y hx hy shared (Std.not_lt.1 off) above, by simp [off]⟩)

end Depthsep
