import Depthsep.Padding
import Depthsep.Regions
/-! Neurons that are affine mixes of new ones can give way to them: the rule `substitution`. -/
namespace Depthsep
variable {K X : Type} [OrderedField K] {L M : List Layer} {inputs new last : List (X → K)}

/-- A row of weights and then a bias, applied to some values. -/
def applyRow : List K → List K → K
  | w :: row, v :: values => w * v + applyRow row values
  | bias :: _, [] => bias
  | [], _ => 0

theorem affine_applyRow (row : List K) (sources : List (X → K)) :
    Affine sources fun x => applyRow row (sources.map (· x)) := by
  induction sources generalizing row with
  | nil => exact .bias (applyRow row [])
  | cons s sources ih =>
    obtain _ | ⟨w, row⟩ := row
    · exact .bias 0
    exact .add w (.head _) ((ih row).mono fun _ => .tail _)

/-- Two lists of layers are related, one by one. -/
inductive Paired (R : Layer → Layer → Prop) : List Layer → List Layer → Prop
  | nil : Paired R [] []
  | cons {l m L M} : R l m → Paired R L M → Paired R (l :: L) (m :: M)

theorem Shape.paired {R : Layer → Layer → Prop} {k j : Nat} {w c w' c' : Nat → Nat}
    (first : Shape L k w c) (second : Shape M j w' c') (depth : k = j)
    (each : ∀ i < k, R ⟨w i, c i⟩ ⟨w' i, c' i⟩) : Paired R L M := by
  have same : L.length = M.length := first.1.trans (depth.trans second.1.symm)
  have related (i) (lt : i < L.length) : R L[i] M[i] := by
    have lt' := first.1 ▸ lt
    rw [(List.getElem_eq_iff _).2 (first.2 i lt'), (List.getElem_eq_iff _).2 (second.2 i (depth ▸ lt'))]
    exact each i lt'
  clear first second
  induction L generalizing M with
  | nil => rw [List.length_eq_zero_iff.1 same.symm]; exact .nil
  | cons l L ih =>
    obtain _ | ⟨m, M⟩ := M
    · cases same
    exact .cons (related 0 (by simp)) (ih (by simpa using same) fun i lt => related (i + 1) (by simpa))

theorem cons_congr {a b : K} {A B : List K} (head : a = b) (tail : A = B) : a :: A = b :: B :=
  head ▸ tail ▸ rfl

theorem with_cover {cover goal : Prop} (cases : cover) (each : cover → goal) : goal := each cases

theorem relu_scaled {c g old plain mix : K} (nonneg : 0 ≤ c) (inner : relu g = plain)
    (scaled : old = c * g) (outer : c * plain = mix) : relu old = mix := by
  subst inner scaled outer
  have := @mul_nonneg K _ c g nonneg
  have := @mul_nonneg K _ c (-g) nonneg
  grind only [relu, maximum]

/-! ## Plain neurons become linked -/

variable {f : K → K} {m width : Nat} {given : (a b : Nat → K) → Prop}

/-- Any `m` plain neurons that meet `given` are mixes of a linked pair and `m - 2` plain ones. -/
def Links (m : Nat) (given : (a b : Nat → K) → Prop) : Prop := ∀ a b, given a b →
  ∃ (slopes biases : List K) (mixes : List (List K)), ∀ x,
    (List.range m).map (firstLayer 0 a b · x) = mixes.map fun row =>
      applyRow row ((List.range m).map (firstLayer 1 (slopes.getD · 0) (biases.getD · 0) · x))

/-- One more pair: the next `m` neurons give way. -/
theorem Links.step (h : Links m given) (two : 2 ≤ m) (pairs : Nat) (room : 2 * pairs + m ≤ width)
    (a b : Nat → K) (meets : given (a <| · + 2 * pairs) (b <| · + 2 * pairs)) :
    ∃ a' b', ∀ j < width,
      Affine ((List.range width).map (firstLayer (pairs + 1) a' b')) (firstLayer pairs a b j) := by
  obtain ⟨slopes, biases, mixes, same⟩ := h _ _ meets
  let splice (old : Nat → K) (new : List K) (j : Nat) :=
    if 2 * pairs ≤ j ∧ j < 2 * pairs + m then new.getD (j - 2 * pairs) 0 else old j
  have outside (old new j) (h : j < 2 * pairs ∨ 2 * pairs + m ≤ j) : splice old new j = old j :=
    if_neg (by omega)
  have inside (old new j) (h : j < m) : splice old new (j + 2 * pairs) = new.getD j 0 :=
    (if_pos (by omega)).trans (by simp)
  refine ⟨splice a slopes, splice b biases, fun j lt => ?_⟩
  by_cases apart : j < 2 * pairs ∨ 2 * pairs + m ≤ j
  · refine .source (List.mem_map.2 ⟨j, List.mem_range.2 lt, funext fun x => ?_⟩)
    simp only [firstLayer, outside _ _ j apart]
    by_cases linked : j % 2 = 1 ∧ j < 2 * pairs
    · rw [if_pos linked, if_pos (by omega), outside _ _ _ (by omega), outside _ _ _ (by omega)]
    · rw [if_neg linked, if_neg (by omega)]
  obtain ⟨j, rfl⟩ : ∃ i, j = i + 2 * pairs := ⟨j - 2 * pairs, by omega⟩
  have short : j < mixes.length := by
    have := congrArg List.length (same 0)
    simp at this
    omega
  refine ((affine_applyRow mixes[j]
    ((List.range m).map (firstLayer 1 (slopes.getD · 0) (biases.getD · 0)))).mono ?_).congr fun x => ?_
  · refine List.forall_mem_map.2 fun i mem => ?_
    have := List.mem_range.1 mem
    refine List.mem_map.2 ⟨i + 2 * pairs, List.mem_range.2 (by omega), funext fun x => ?_⟩
    simp only [firstLayer, inside _ _ i this]
    by_cases second : i = 1
    · rw [if_pos (by omega), if_pos (by omega), show i + 2 * pairs - 1 = i - 1 + 2 * pairs by omega,
        inside _ _ _ (by omega), inside _ _ _ (by omega)]
    · rw [if_neg (by omega), if_neg (by omega)]
  · have := List.getElem_of_eq (same x) (i := j) (by simp; omega)
    simp only [List.getElem_map, List.getElem_range] at this
    rw [List.map_map]
    refine Eq.trans ?_ this
    simp only [firstLayer]
    rw [if_neg (by omega), if_neg (by omega)]

/-- Chains of one neuron have no links. -/
theorem Outputs.unchained {σ : Activation} {f : X → K} (h : Outputs .feedforward σ L inputs f)
    (same : Paired (fun l m => l.width = m.width ∧ m.chain = 1) L M) :
    Outputs .linked σ M inputs f := by
  induction same generalizing inputs with
  | nil => exact outputs_nil.2 (outputs_nil.1 h)
  | cons same _ ih =>
    obtain ⟨neurons, _, layer, width, ⟨⟩, rest⟩ := outputs_cons.1 h
    refine outputs_cons.2 ⟨neurons, _, ?_, width.trans same.1, rfl, ih rest⟩
    clear width rest
    induction layer with
    | nil => exact .nil
    | cons g _ affine ih => simpa [link, same.2, Nat.mod_one] using ih.cons g affine

/-- The rule: pair after pair of the first layer is linked, and the next layer takes the mixes into
its weights. A condition on the first neurons can serve one pair only. -/
theorem Links.sound {l l' : Layer} (h : Links m given) (pairs : Nat)
    (sizes : 2 ≤ m ∧ 2 * pairs + m ≤ l.width + 2 ∧ l'.width = l.width)
    (once : pairs ≤ 1 ∨ ∀ a b, given a b)
    (same : Paired (fun l m => l.width = m.width ∧ m.chain = 1) L M) (a b : Nat → K) (f : K → K)
    (meets : given a b) (computes : ComputesFrom ⟨.feedforward, .relu, l :: L⟩ (firstLayer 0 a b) f) :
    ∃ a' b', ComputesFrom ⟨.linked, .relu, l' :: M⟩ (firstLayer pairs a' b') f := by
  obtain ⟨a', b', mixes⟩ : ∃ a' b', ∀ j < l.width,
      Affine ((List.range l.width).map (firstLayer pairs a' b')) (firstLayer 0 a b j) := by
    induction pairs with
    | zero => exact ⟨a, b, fun j lt => .source (List.mem_map_of_mem (List.mem_range.2 lt))⟩
    | succ pairs ih =>
      rcases once with one | always
      · obtain rfl : pairs = 0 := by omega
        exact h.step sizes.1 0 (by omega) a b meets
      obtain ⟨a', b', old⟩ := ih (by omega) (.inr always)
      obtain ⟨a', b', new⟩ := h.step (width := l.width) sizes.1 pairs (by omega) a' b' (always _ _)
      exact ⟨a', b', fun j lt =>
        (old j lt).trans (List.forall_mem_map.2 fun i mem => new i (List.mem_range.1 mem))⟩
  obtain ⟨_, _, hidden, ⟨⟩, network⟩ := computes
  obtain ⟨g, outputs, equal⟩ := Outputs.transport (S := Eq) ⟨hidden, network⟩
    (List.forall_mem_map.2 fun j mem =>
      ⟨_, mixes j (List.mem_range.1 mem), fun _ _ => congrArg _⟩) nofun nofun
  obtain rfl : f = g := funext fun x => equal x x rfl
  obtain ⟨hidden, network⟩ := outputs.unchained same
  exact ⟨a', b', l', M, hidden, rfl, sizes.2.2 ▸ network⟩

/-- With links in all its pairs, a first layer is an ordinary one with chains of two. -/
theorem linked_throughout {pairs : Nat}
    (h : ∃ a b, ComputesFrom ⟨.linked, .relu, ⟨width, 2⟩ :: M⟩ (firstLayer pairs a b) f)
    (all : width ≤ 2 * pairs + 1) : Computes ⟨.linked, .relu, ⟨width, 2⟩ :: M⟩ f := by
  obtain ⟨a, b, _, _, hidden, ⟨⟩, network⟩ := h
  obtain ⟨g, outputs, equal⟩ := Outputs.transport (S := Eq)
    (new := ((List.range width).map (firstLayer pairs a b)).reverse) ⟨hidden, network⟩
    (fun s mem => ⟨s, .source (List.mem_reverse.2 mem), fun _ _ => congrArg _⟩) nofun nofun
  obtain rfl : f = g := funext fun x => equal x x rfl
  refine outputs_cons.2 ⟨_, _, ?_, by simp, rfl, outputs⟩
  clear outputs network
  induction width with
  | zero => exact .nil
  | succ j ih =>
    have layer := (ih (by omega)).relu ((Affine.source (.head _)).scale (a j) (b j))
    rw [List.range_succ, List.map_append, List.reverse_append]
    refine cast (congrArg _ (congrArg (· :: _) (funext fun x => congrArg relu ?_))) layer
    congr 1
    by_cases odd : j % 2 = 1
    · obtain ⟨i, rfl⟩ : ∃ i, j = i + 1 := ⟨j - 1, by omega⟩
      rw [if_pos (by omega), link, if_pos (by simp; omega)]
      simp only [List.range_succ, List.map_append, List.reverse_append]
      exact congrArg relu (by rw [if_neg (by omega), Nat.add_sub_cancel]; grind only)
    · rw [if_neg (by omega), link, if_neg (by simp; omega)]

/-- A plain first layer has slopes and biases. -/
theorem Computes.from_first {l : Layer} (h : Computes ⟨.feedforward, .relu, l :: L⟩ f) :
    ∃ a b, ComputesFrom ⟨.feedforward, .relu, l :: L⟩ (firstLayer 0 a b) f := by
  obtain ⟨neurons, _, layer, width, ⟨⟩, hidden, network⟩ := outputs_cons.1 h
  suffices ∃ a b, (List.range neurons.length).map (firstLayer 0 a b) = neurons from
    let ⟨a, b, same⟩ := this
    ⟨a, b, l, L, hidden, rfl, by rwa [← width, same]⟩
  clear width network
  induction layer with
  | nil => exact ⟨fun _ => 0, fun _ => 0, rfl⟩
  | cons g _ affine ih =>
    obtain ⟨a, b, same⟩ := ih
    obtain ⟨s, t, line⟩ := Affine.single (affine 0)
    refine ⟨fun j => j.casesOn s a, fun j => j.casesOn t b, ?_⟩
    rw [List.length_cons, List.range_succ_eq_map, List.map_cons, List.map_map]
    exact List.cons_eq_cons.2 ⟨funext fun x => by simp [firstLayer, link, Activation.apply, line]; rfl,
      Eq.trans (List.map_congr_left fun j _ => funext fun x => by simp [firstLayer]) same⟩

end Depthsep
