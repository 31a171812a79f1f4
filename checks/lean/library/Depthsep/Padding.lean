import Depthsep.Stacking
/-! A network is one of any architecture that has room for it: nothing reads the further neurons. -/
namespace Depthsep
variable {K X : Type} [OrderedField K] {kind kind' : Kind} {σ : Activation} {L M : List Layer}
  {inputs more neurons : List (X → K)} {chain chain' : Nat}

/-- A kind, and one that becomes it when further edges have the weight 0 or -1. -/
def Kind.Fits (a b : Kind) : Prop := a = b ∨ a = .feedforward ∧ b ≠ .residual ∨
  a = .linked ∧ (b = .feedforward ∨ b = .dense)

instance : Decidable (Kind.Fits kind kind') := by unfold Kind.Fits; infer_instance

/-- How many neurons in a row are linked. -/
def Kind.group (kind : Kind) (chain : Nat) : Nat := if kind = .linked then chain else 1

/-- The first layer is no wider, and its neurons can be tied in the second as they are. -/
def Layer.Fits (a b : Kind) (l m : Layer) : Prop := l.width ≤ m.width ∧
  (b = .dense ∨ min (a.group l.chain) l.width = min (b.group m.chain) l.width)

def Fits (a b : Kind) : List Layer → List Layer → Prop
  | [], [] => True
  | l :: L, m :: M => l.Fits a b m ∧ Fits a b L M
  | _, _ => False

theorem link_eq (earlier : List (X → K)) (x : X) : link kind chain earlier x =
    if earlier.length % kind.group chain ≠ 0 then earlier.headD (fun _ => 0) x else 0 := by
  by_cases linked : kind = .linked <;> simp [link, Kind.group, linked, Nat.mod_one]

theorem affine_link (earlier : List (X → K)) : Affine earlier (link kind chain earlier) := by
  unfold link
  split
  · cases earlier
    · exact .bias 0
    · exact .source List.mem_cons_self
  · exact .bias 0

theorem Neurons.retie (h : Neurons kind σ chain inputs neurons)
    (kinds : kind = .dense → kind' = .dense)
    (sub : ∀ s ∈ inputs, s ∈ more) (ties : kind' = .dense ∨
      ∀ j < neurons.length, j % kind.group chain = j % kind'.group chain') :
    Neurons kind' σ chain' more neurons := by
  induction h with
  | nil => exact .nil
  | @cons earlier g _ affine ih =>
    have before := ih (ties.imp_right fun same j lt => same j (by simp; omega))
    have read (r) : Affine (reads kind' more earlier) (g r) := (affine r).mono fun s hs => by
      rw [mem_reads] at hs ⊢
      exact hs.imp (sub s) (.imp_left kinds)
    rcases ties with rfl | same
    · have tied := before.cons (fun r x => -1 * link kind chain earlier x + g r x) fun r =>
        ((affine_link earlier).mono fun s hs => mem_reads.2 (.inr ⟨rfl, hs⟩)).mix _ (read r)
      have none (x) : link .dense chain' earlier x = 0 := by simp [link]
      have swap (a b : K) : -1 * a + b - 0 = b - a := by grind only
      simpa only [none, swap] using tied
    · simpa only [link_eq, same earlier.length (by simp)] using before.cons g read

theorem Neurons.widen (h : Neurons kind σ chain inputs neurons) (extra : Nat) :
    ∃ all, Neurons kind σ chain inputs all ∧ all.length = neurons.length + extra ∧
      ∀ s ∈ neurons, s ∈ all := by
  induction extra with
  | zero => exact ⟨_, h, rfl, fun _ h => h⟩
  | succ extra ih =>
    obtain ⟨all, layer, length, sub⟩ := ih
    exact ⟨_, layer.cons _ fun _ => .bias 0, by simp [length]; omega,
      fun s hs => List.mem_cons_of_mem _ (sub s hs)⟩

theorem Outputs.pad {f : X → K} (h : Outputs kind σ L inputs f) (kinds : kind.Fits kind')
    (fits : Fits kind kind' L M) (sub : ∀ s ∈ inputs, s ∈ more)
    (stream : kind = .residual → more = inputs) : Outputs kind' σ M more f := by
  induction L generalizing M inputs more with
  | nil => cases M; exact outputs_nil.2 ((outputs_nil.1 h).mono sub); cases fits
  | cons l L ih =>
    obtain _ | ⟨m, M⟩ := M
    · cases fits
    obtain ⟨⟨widths, chains⟩, fits⟩ := fits
    obtain ⟨neurons, next, layer, width, hands, rest⟩ := outputs_cons.1 h
    obtain ⟨all, wide, length, kept⟩ := (layer.retie (kind' := kind') (chain' := m.chain)
      (fun dense => by simpa [dense, Kind.Fits, eq_comm] using kinds) sub
      (chains.imp_right fun same j lt => by
        by_cases equal : kind.group l.chain = kind'.group m.chain
        · rw [equal]
        · rw [Nat.mod_eq_of_lt (by omega), Nat.mod_eq_of_lt (by omega)])).widen (m.width - l.width)
    suffices ∃ next', HandsOn kind' more all next' ∧ (∀ s ∈ next, s ∈ next') ∧
        (kind = .residual → next' = next) from
      let ⟨next', hands, sub, stream⟩ := this
      outputs_cons.2 ⟨all, next', wide, by omega, hands, ih rest fits sub stream⟩
    clear ih h rest fits chains wide layer
    cases kind <;> cases kind' <;> first | exact absurd kinds (by decide) | skip
    case residual.residual =>
      obtain ⟨mixes, count, affine, sums⟩ := hands
      cases stream rfl
      exact ⟨next, ⟨mixes, count, fun m hm => (affine m hm).mono kept, sums⟩, fun _ h => h,
        fun _ => rfl⟩
    all_goals cases hands; exact ⟨_, rfl, by grind only [List.mem_append], nofun⟩

theorem outputs_zero : Outputs kind σ L inputs fun _ => 0 := by
  induction L generalizing inputs with
  | nil => exact outputs_nil.2 (.bias 0)
  | cons l L ih =>
    obtain ⟨all, layer, length, _⟩ :=
      (Neurons.nil (kind := kind) (σ := σ) (chain := l.chain) (inputs := inputs)).widen l.width
    obtain ⟨next, hands⟩ : ∃ next, HandsOn kind inputs all next := by
      cases kind
      case residual =>
        exact ⟨_, List.replicate inputs.length fun _ => 0, by simp,
          fun m mem => List.eq_of_mem_replicate mem ▸ .bias 0, rfl⟩
      all_goals exact ⟨_, rfl⟩
    exact outputs_cons.2 ⟨all, next, layer, by simpa using length, hands, ih⟩

/-- Every architecture has a network, so a bound on pieces is never true for want of one. -/
theorem AtMost.positive {A : Architecture} {p : K} (h : AtMost A p) : 0 < p := by
  obtain ⟨B, _, _⟩ := h _ outputs_zero
  have := cast_nonneg (K := K) B.length
  grind only

/-- The second architecture computes all that the first does. -/
def Within (K : Type) [OrderedField K] (A B : Architecture) : Prop :=
  ∀ f : K → K, Computes A f → Computes B f

theorem Within.refl {A : Architecture} : Within K A A := fun _ h => h

theorem Fits.within (kinds : kind.Fits kind') (fits : Fits kind kind' L M) :
    Within K ⟨kind, σ, L⟩ ⟨kind', σ, M⟩ :=
  fun _ h => Outputs.pad h kinds fits (fun _ h => h) fun _ => rfl

/-! ## Lists of layers whose length is a formula -/

/-- There are `n` layers, and layer `i` has the width `w i` and the chain `c i`. -/
def Shape (L : List Layer) (n : Nat) (w c : Nat → Nat) : Prop :=
  L.length = n ∧ ∀ i < n, L[i]? = some ⟨w i, c i⟩

variable {n m : Nat} {w c w' c' : Nat → Nat}

theorem Shape.one (a b : Nat) : Shape [⟨a, b⟩] 1 (fun _ => a) fun _ => b := by simp [Shape]

theorem Shape.layers (n : Nat) (w c : Nat → Nat) : Shape (layers n fun i => ⟨w i, c i⟩) n w c := by
  simp +contextual [Shape, Depthsep.layers]

theorem Shape.append (first : Shape L n w c) (second : Shape M m w' c') :
    Shape (L ++ M) (n + m) (fun i => if i < n then w i else w' (i - n))
      fun i => if i < n then c i else c' (i - n) := by
  refine ⟨by simp [first.1, second.1], fun i _ => ?_⟩
  rw [List.getElem?_append, first.1]
  split <;> rename_i h
  · simp [first.2 i h, h]
  · simp [second.2 (i - n) (by omega), h]

theorem Shape.nonempty (h : Shape L n w c) (some : 0 < n) : 0 < L.length := h.1 ▸ some

theorem Shape.fits (first : Shape L n w c) (second : Shape M m w' c') (depth : n = m)
    (each : ∀ i < n, Layer.Fits kind kind' ⟨w i, c i⟩ ⟨w' i, c' i⟩) : Fits kind kind' L M := by
  have lengths : L.length = M.length := by rw [first.1, second.1, depth]
  have all (i : Nat) (l m : Layer) (hl : L[i]? = some l) (hm : M[i]? = some m) :
      l.Fits kind kind' m := by
    have lt : i < n := first.1 ▸ (List.getElem?_eq_some_iff.1 hl).1
    cases (first.2 i lt).symm.trans hl
    cases (second.2 i (depth ▸ lt)).symm.trans hm
    exact each i lt
  clear first second each
  induction L generalizing M with
  | nil => cases M; trivial; cases lengths
  | cons l L ih =>
    cases M; cases lengths
    exact ⟨all 0 _ _ rfl rfl, ih (Nat.succ.inj lengths) fun i => all (i + 1)⟩

/-! ## What carries over -/

variable {A B C : Architecture} {p : K}

theorem Within.trans (first : Within K A B) (second : Within K B C) : Within K A C :=
  fun f h => second f (first f h)

theorem AtMost.within (h : AtMost B p) (sub : Within K A B) : AtMost A p :=
  fun f computes => h f (sub f computes)

theorem Attains.within (h : Attains A p) (sub : Within K A B) : Attains B p :=
  h.imp fun f => .imp_left (sub f)

theorem Sloped.within (h : Sloped A p) (sub : Within K A B) : Sloped B p :=
  h.imp fun f => .imp fun _ => .imp_left (sub f)

theorem Crossings.within (h : Crossings A p) (sub : Within K A B) : Crossings B p :=
  h.imp fun f => .imp fun _ => .imp_left (sub f)

theorem Sawtooth.within (h : Sawtooth A p) (sub : Within K A B) : Sawtooth B p :=
  h.imp fun f => .imp fun _ => .imp_left (sub f)

theorem Universal.within (h : Universal A p) (sub : Within K A B) : Universal B p :=
  fun f few => sub f (h f few)

theorem UniversalOnIntervals.within (h : UniversalOnIntervals A p) (sub : Within K A B) :
    UniversalOnIntervals B p := fun f a b few => (h f a b few).imp fun g => .imp_left (sub g)

theorem Universal.contains (h : Universal B p) (few : AtMost A p) : Within K A B :=
  fun f computes => h f (few f computes)

theorem Universal.onIntervals (h : Universal A p) : UniversalOnIntervals A p :=
  fun f _ _ few => ⟨f, h f few, fun _ _ => rfl⟩

/-- Two counts are carried through repeated layers, with an invariant. -/
theorem through_layers {P S : K} (Counts : List Layer → K → K → Prop)
    (h : Counts L P S) (k : Nat) (layer : Nat → Layer)
    (Invariant : Nat → K → K → Prop) (start : Invariant 0 P S)
    (step : ∀ i < k, ∀ M P S, Counts M P S → Invariant i P S →
      ∃ Q T, Counts (M ++ [layer i]) Q T ∧ Invariant (i + 1) Q T) :
    ∃ P S, Counts (L ++ layers k layer) P S ∧ Invariant k P S := by
  induction k with
  | zero => exact ⟨P, S, by simpa [layers] using h, start⟩
  | succ k ih =>
    obtain ⟨P, S, counts, holds⟩ := ih fun i _ => step i (by omega)
    rw [layers_succ, ← List.append_assoc]
    exact step k (by omega) _ P S counts holds

end Depthsep
