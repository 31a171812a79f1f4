import Depthsep.Crossings
import Depthsep.Forms
import Depthsep.Kinks
import Depthsep.Sawtooth
/-! What is shown of each block of layers multiplies along a stack. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {kind : Kind} {σ : Activation} {A : Architecture}
  {L M : List Layer} {p q : K} {f : K → K}

/-- If each piece of `B` can be cut into at most `q` good intervals, the line can be cut into at most
`q` for each piece. -/
theorem pieces_of_each_piece {B : List K}
    (each : ∀ S : K → Prop, (∀ x y, S x → S y → ∀ p ∈ B, p ≤ x ∨ y ≤ p) →
      ∃ g, PiecesAtMost g q ∧ ∀ u v x, S u → S v → u ≤ x → x ≤ v → f x = g x) :
    PiecesAtMost f (((B.length : K) + 1) * q) := by
  obtain ⟨Z, short, good⟩ := cut_each_piece (AffineOn f) (q - 1) B (fun _ => True) fun S _ free => by
    obtain ⟨g, ⟨Z, breaks, short⟩, same⟩ := each S free
    exact ⟨Z, by grind, fun u v hu hv free _ => (breaks u v free).congr fun x => same u v x hu hv⟩
  refine ⟨Z ++ B, fun u v free => ?_, by rw [List.length_append, cast_add]; grind⟩
  exact if lt : u < v then good u v trivial trivial free lt else affineOn_of_le (by grind)

/-- Pieces multiply at most. Some mix of the first block's values bends wherever one of them does.
On each of its pieces, the second block reads lines, so it is a network by itself. -/
theorem AtMost.append (first : AtMost ⟨kind, σ, L⟩ p) (second : AtMost ⟨kind, σ, M⟩ q)
    (nonneg : 0 ≤ q) : AtMost ⟨kind, σ, L ++ M⟩ (p * q) := fun f computes => by
  obtain ⟨last, leads, rest⟩ := Outputs.split computes (.single _)
  obtain ⟨mix, affine, worst⟩ := exists_worst_mix (sources := last) fun s hs =>
    (first s (leads.output (.source hs))).imp fun _ h => h.1
  obtain ⟨B, breaks, short⟩ := first mix (leads.output affine)
  refine (pieces_of_each_piece (B := B) (q := q) fun S free => ?_).mono
    (by have := @mul_nonneg K _ (p - (B.length + 1)) q; grind)
  obtain ⟨g, network, same⟩ := rest.transport (new := [fun x : K => x])
    (S := fun x y => y = x ∧ ∃ u v, S u ∧ S v ∧ u ≤ x ∧ x ≤ v)
    (fun s hs =>
      let ⟨a, b, line⟩ := (worst B breaks s hs).line_on free
      ⟨_, (Affine.source List.mem_cons_self).scale a b,
        fun x y ⟨same, u, v, hu, hv, l, r⟩ => same ▸ line u v x hu hv l r⟩)
    leads.stream (.single _)
  exact ⟨g, second g network, fun u v x hu hv l r => same x x ⟨rfl, u, v, hu, hv, l, r⟩⟩

theorem atMost_nil : AtMost ⟨kind, σ, []⟩ (1 : K) := fun _ computes =>
  ⟨[], (outputs_nil.1 computes).breaks (List.forall_mem_singleton.2 breaks_id),
    by rw [List.length_nil, cast_zero]; grind⟩

/-- Every network is piecewise linear. -/
theorem Computes.breaks (h : Computes A f) : ∃ B, Breaks B f := by
  obtain ⟨kind, σ, L⟩ := A
  suffices ∃ p : K, 0 ≤ p ∧ AtMost ⟨kind, σ, L⟩ p from
    let ⟨_, _, bound⟩ := this
    (bound f h).imp fun _ h => h.1
  clear h
  induction L with
  | nil => exact ⟨1, by grind, atMost_nil⟩
  | cons l L ih =>
    obtain ⟨p, nonneg, bound⟩ := ih
    exact ⟨_, mul_nonneg (cast_nonneg _) nonneg, atMost_dense.append (L := [l]) bound nonneg⟩

theorem Attains.mono (h : Attains A p) (le : q ≤ p) : Attains A q :=
  h.imp fun _ h => ⟨h.1, h.2.mono le⟩

theorem Crossings.mono (h : Crossings A p) (le : q ≤ p) : Crossings A q :=
  let ⟨f, n, computes, changes, _⟩ := h
  ⟨f, n, computes, changes, by grind⟩

theorem Sloped.mono (h : Sloped A p) (le : q ≤ p) : Sloped A q :=
  let ⟨f, n, computes, bends, _⟩ := h
  ⟨f, n, computes, bends, by grind⟩

theorem Sawtooth.mono (h : Sawtooth A p) (le : q ≤ p) : Sawtooth A q :=
  let ⟨f, n, computes, teeth, _⟩ := h
  ⟨f, n, computes, teeth, by grind⟩

theorem Universal.mono (h : Universal A p) (le : q ≤ p) : Universal A q :=
  fun f few => h f (few.mono le)

theorem UniversalOnIntervals.mono (h : UniversalOnIntervals A p) (le : q ≤ p) :
    UniversalOnIntervals A q := fun f a b few => h f a b (few.mono le)

theorem Attains.le (least : Attains A p) (most : AtMost A q) : p ≤ q :=
  let ⟨f, computes, pieces⟩ := least
  pieces.le (most f computes)

theorem Crossings.append (first : Crossings ⟨kind, σ, L⟩ p) (second : Crossings ⟨kind, σ, M⟩ q)
    (nonneg : 0 ≤ p) : Crossings ⟨kind, σ, L ++ M⟩ (p * q) := by
  obtain ⟨f, n, inner, changes, hp⟩ := first
  obtain ⟨g, m, outer, again, hq⟩ := second
  obtain ⟨B, breaks⟩ := inner.breaks
  obtain ⟨α, β, both⟩ := changes.comp breaks again
  exact ⟨_, _, (inner.scale α β).comp outer, both,
    by rw [cast_mul]; exact mul_le_mul hp hq nonneg (cast_nonneg m)⟩

theorem Crossings.then_sloped (first : Crossings ⟨kind, σ, L⟩ p) (second : Sloped ⟨kind, σ, M⟩ q)
    (positive : 0 < p) : Sloped ⟨kind, σ, L ++ M⟩ (p * q) := by
  obtain ⟨f, n, inner, changes, hp⟩ := first
  obtain ⟨g, m, outer, bends, hq⟩ := second
  obtain ⟨B, breaks⟩ := inner.breaks
  cases n with
  | zero => rw [cast_zero] at hp; grind
  | succ n =>
    obtain ⟨α, β, both⟩ := bends.comp changes breaks
    have := cast_nonneg (K := K) m
    have := mul_le_mul hp hq (by grind) (by grind)
    exact ⟨_, _, (inner.scale α β).comp outer, both,
      by simp only [cast_add, cast_mul, cast_one] at *; grind⟩

theorem sloped_nil : Sloped ⟨kind, σ, []⟩ (1 : K) :=
  ⟨_, 0, outputs_nil.2 (.source List.mem_cons_self), bendsBetweenSlopes_id,
    by rw [cast_zero]; grind⟩

theorem Sloped.attains (h : Sloped A p) : Attains A p :=
  let ⟨f, _, computes, ⟨_, _, _, bends, _⟩, le⟩ := h
  ⟨f, computes, (Bends.pieces bends).mono le⟩

theorem Crossings.sloped (h : Crossings A p) (positive : 0 < p) : Sloped A p := by
  have := Crossings.then_sloped h sloped_nil positive
  rw [List.append_nil] at this
  exact this.mono (by grind)

theorem Crossings.attains (h : Crossings A p) : Attains A p := by
  by_cases positive : 0 < p
  · exact (h.sloped positive).attains
  · obtain ⟨f, _, computes, _⟩ := h
    exact ⟨f, computes, fun B _ => by have := cast_nonneg (K := K) B.length; grind⟩

theorem Sawtooth.append (first : Sawtooth ⟨kind, σ, L⟩ p) (second : Sawtooth ⟨kind, σ, M⟩ q)
    (nonneg : 0 ≤ p) (positive : 0 < q) : Sawtooth ⟨kind, σ, L ++ M⟩ (p * q) := by
  obtain ⟨f, n, inner, teeth, hn⟩ := first
  obtain ⟨g, m, outer, again, hm⟩ := second
  have some : 0 < m := (cast_lt (K := K)).1 (by rw [cast_zero]; grind)
  exact ⟨_, n * m, ((inner.shift _ 0).scale _ 0).comp outer, teeth.comp again some,
    by rw [cast_mul]; exact mul_le_mul hn hm nonneg (cast_nonneg m)⟩

theorem Sawtooth.crossings (h : Sawtooth A p) : Crossings A p :=
  let ⟨_, n, computes, teeth, le⟩ := h
  ⟨_, n, computes.scale 2 (-1), ⟨_, _, teeth.signSteps⟩, le⟩

/-! ## Stacks of any depth -/

/-- A kind of statement whose counts multiply. -/
class Multiplies (P : Architecture → K → Prop) : Prop where
  append {kind : Kind} {σ : Activation} {L M : List Layer} {p q : K} :
    P ⟨kind, σ, L⟩ p → P ⟨kind, σ, M⟩ q → 0 < p → 0 < q → P ⟨kind, σ, L ++ M⟩ (p * q)

instance : Multiplies (AtMost (K := K)) := ⟨fun a b _ _ => a.append b (by grind)⟩
instance : Multiplies (Crossings (K := K)) := ⟨fun a b _ _ => a.append b (by grind)⟩
instance : Multiplies (Sawtooth (K := K)) := ⟨fun a b _ h => a.append b (by grind) h⟩

/-- `P` holds of these layers, if there are any, with a positive count. -/
def Stack (P : Architecture → K → Prop) (kind : Kind) (σ : Activation) (L : List Layer) (p : K) :=
  0 < p ∧ (L = [] ∧ p = 1 ∨ P ⟨kind, σ, L⟩ p)

variable {P : Architecture → K → Prop}

theorem Stack.nil : Stack P kind σ [] 1 := ⟨by grind, .inl ⟨rfl, rfl⟩⟩

theorem Stack.of (h : P ⟨kind, σ, L⟩ p) (positive : 0 < p) : Stack P kind σ L p :=
  ⟨positive, .inr h⟩

theorem Stack.append [Multiplies P] (first : Stack P kind σ L p) (second : Stack P kind σ M q) :
    Stack P kind σ (L ++ M) (p * q) := by
  rcases first.2 with ⟨rfl, rfl⟩ | a
  · rwa [show 1 * q = q by grind]
  rcases second.2 with ⟨rfl, rfl⟩ | b
  · rwa [List.append_nil, show p * 1 = p by grind]
  exact .of (Multiplies.append a b first.1 second.1) (mul_pos first.1 second.1)

/-- Layers that may differ, each with a count of its own. -/
theorem Stack.each [Multiplies P] (k : Nat) {l : Nat → Layer} {p : Nat → K}
    (each : ∀ i < k, Stack P kind σ [l i] (p i)) : Stack P kind σ (layers k l) (prod k p) := by
  induction k with
  | zero => exact .nil
  | succ k ih => rw [layers_succ]; exact (ih fun i _ => each i (by omega)).append (each k (by omega))

/-- A block of `d` like layers, `b` times. -/
theorem Stack.repeated [Multiplies P] {l : Layer} (d b : Nat)
    (block : 0 < b → Stack P kind σ (layers d fun _ => l) p) :
    Stack P kind σ (layers (d * b) fun _ => l) (p ^ b) := by
  induction b with
  | zero => rw [Lean.Grind.Semiring.pow_zero]; exact .nil
  | succ b ih =>
    rw [Nat.mul_succ, layers_add, Lean.Grind.Semiring.pow_succ]
    exact (ih fun _ => block (by omega)).append (block (by omega))

theorem Stack.done (h : Stack P kind σ L p) (some : 0 < L.length) : P ⟨kind, σ, L⟩ p :=
  h.2.resolve_left fun h => by simp [h.1] at some

theorem Stack.then_sloped (first : Stack Crossings kind σ L p) (second : Sloped ⟨kind, σ, M⟩ q) :
    Sloped ⟨kind, σ, L ++ M⟩ (p * q) := by
  rcases first.2 with ⟨rfl, rfl⟩ | crossings
  · exact second.mono (by grind)
  · exact crossings.then_sloped second first.1

theorem Stack.sloped (h : Stack Crossings kind σ L p) : Sloped ⟨kind, σ, L⟩ p := by
  have := h.then_sloped sloped_nil
  rw [List.append_nil] at this
  exact this.mono (by grind)

end Depthsep
