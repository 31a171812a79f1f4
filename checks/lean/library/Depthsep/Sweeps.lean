import Depthsep.Knots
import Depthsep.Substitution
/-! The rule `knots`: each knot opens a layer, or adds one neuron to the last layer. -/
namespace Depthsep
variable {K : Type} [OrderedField K] {L : List Layer}

/-- What a certificate of the rule is about. The letters are those of the verifier's rule. -/
structure Scheme (K : Type) where
  kind : Kind
  σ : Activation
  wholeLine : Bool
  spare : Spare
  /-- How many values are passed on. -/
  size : Nat
  invariant : (a z low p y s : K) → (memory : Nat → K) → (x F : K) → (h g : Nat → K) → Prop

namespace Scheme
variable (S : Scheme K)

/-- The new values: mixes of new neurons, which read some values, and of others that are kept. -/
noncomputable def values (neurons mixes : List (List K)) (read kept : List K) (j : Nat) : K :=
  applyRow (mixes.getD j []) (neurons.map (fun row => S.σ.apply fun _ => applyRow row read) ++ kept)

def listed (h : Nat → K) : List K := (List.range S.size).map h

def kept {α : Type} (inputs : List α) : List α := if S.kind = .densenet then inputs else []

def Inside (a z p x : K) : Prop := a ≤ p ∧ p ≤ z ∧ if S.wholeLine then True else a ≤ x ∧ x ≤ z

def First (width : Nat) : Prop := ∀ a z low p y s, ∃ neurons mixes memory, neurons.length = width ∧
  ∀ x, S.Inside a z p x → s ≤ 0 → (if S.spare = .a then p = a else True) →
    S.invariant a z low p y s memory x (y + s * (x - p)) (S.values neurons mixes [x] (S.kept [x]))
      fun _ => x

/-- A move that goes `down` reads the values. One that goes across reads what their layer does. -/
def Move (down : Bool) (width : Nat) : Prop := ∀ a z low p y s m t q, ∃ neurons mixes memory,
  neurons.length = width ∧ ∀ x F h g, S.Inside a z p x → S.invariant a z low p y s m x F h g →
    Onward z low p y t q →
    S.invariant a z low q (y + t * (q - p)) t memory x (F + (t - s) * relu (x - p))
      (S.values neurons mixes (S.listed (if down then h else g))
        (if down then S.kept (S.listed h) else S.listed h))
      (if down then h else g)

def Output : Prop := ∀ a z low p y s m t, ∃ row, ∀ x F h g, S.Inside a z p x →
  S.invariant a z low p y s m x F h g → (if S.spare = .z then p = z ∧ t = s else True) →
    applyRow row (S.listed h) = F + (t - s) * relu (x - p)

end Scheme

/-- The layers take so many knots: each takes one as `opening` of its neurons are made, and `gain`
for each further neuron. -/
inductive Room (opening gain : Nat) : List Layer → Nat → Prop
  | nil : Room opening gain [] 0
  | cons {l L n} : opening ≤ l.width → Room opening gain L n →
    Room opening gain (l :: L) (1 + gain * (l.width - opening) + n)

theorem Room.relist {opening gain n : Nat} {M : List Layer} (h : Room opening gain L n) (same : L = M) :
    Room opening gain M n := same ▸ h

theorem Room.repeated {opening gain n : Nat} (k : Nat) (l : Layer) (wide : 0 < k → opening ≤ l.width)
    (rest : Room opening gain L n) :
    Room opening gain (layers k (fun _ => l) ++ L) (k * (1 + gain * (l.width - opening)) + n) := by
  induction k generalizing L n with
  | zero => simpa [layers] using rest
  | succ k ih =>
    rw [layers_succ, List.append_assoc, Nat.succ_mul, Nat.add_assoc]
    exact ih (fun _ => wide (by omega)) (.cons (wide (by omega)) rest)

namespace Scheme
variable {S : Scheme K} {f : K → K} {last chain j gain first later : Nat} {left right : K}
  {inputs old : List (K → K)}

/-- The invariant holds at knot `j`, of mixes of what a layer hands on and of what it reads. -/
def At (W : Sweep f S.spare last left right) (j : Nat) (next inputs : List (K → K)) : Prop :=
  ∃ (m : Nat → K) (h g : Nat → K → K), (∀ i, Affine next (h i)) ∧ (∀ i, Affine inputs (g i)) ∧
    ∀ x, (if S.wholeLine then True else W.a ≤ x ∧ x ≤ W.z) →
      S.invariant W.a W.z W.low (W.p j) (f (W.p j)) (W.s j) m x (W.F j x) (h · x) (g · x)

variable {W : Sweep f S.spare last left right} (plain : S.kind = .feedforward ∨ S.kind = .densenet)
include plain

/-- Further neurons of a layer, and mixes of them. -/
theorem build (layer : Neurons S.kind S.σ chain inputs old) (neurons mixes : List (List K))
    {read kept : List (K → K)} (reads : ∀ s ∈ read, Affine inputs s)
    (keeps : ∀ s ∈ kept, Affine (old ++ S.kept inputs) s) :
    ∃ all, Neurons S.kind S.σ chain inputs all ∧ all.length = neurons.length + old.length ∧ ∀ i,
      Affine (all ++ S.kept inputs) fun x => S.values neurons mixes (read.map (· x)) (kept.map (· x)) i := by
  let new := neurons.map fun row x => S.σ.apply fun _ => applyRow row (read.map (· x))
  refine ⟨new ++ old, ?_, by simp [new], fun i => ?_⟩
  · unfold new
    clear new
    induction neurons with
    | nil => exact layer
    | cons row _ ih =>
      have mix := (affine_applyRow row read).trans reads
      refine cast (congrArg _ (congrArg (· :: _) (funext fun x => congrArg (S.σ.apply ·) ?_)))
        (ih.cons _ fun _ => mix.mono fun _ h => mem_reads.2 (.inl h))
      rw [link, if_neg (by rcases plain with h | h <;> simp [h])]
      exact funext fun _ => by grind only
  · refine ((affine_applyRow (mixes.getD i []) (new ++ kept)).trans ?_).congr
      (by simp [values, new, Function.comp_def])
    rw [List.append_assoc]
    exact List.forall_mem_append.2 ⟨fun s mem => .source (List.mem_append_left _ mem),
      fun s mem => (keeps s mem).mono fun _ => List.mem_append_right _⟩

theorem At.across (move : S.Move false 1) (lt : j < last) (layer : Neurons S.kind S.σ chain inputs old)
    (holds : At W j (old ++ S.kept inputs) inputs) : ∃ all, Neurons S.kind S.σ chain inputs all ∧
      all.length = 1 + old.length ∧ At W (j + 1) (all ++ S.kept inputs) inputs := by
  obtain ⟨m, h, g, values, read, invariant⟩ := holds
  obtain ⟨neurons, mixes, memory, size, step⟩ :=
    move W.a W.z W.low (W.p j) (f (W.p j)) (W.s j) m (W.s (j + 1)) (W.p (j + 1))
  obtain ⟨all, layer, length, affine⟩ := build plain layer neurons mixes
    (read := (List.range S.size).map g) (kept := (List.range S.size).map h)
    (List.forall_mem_map.2 fun i _ => read i) (List.forall_mem_map.2 fun i _ => values i)
  refine ⟨all, layer, size ▸ length, memory, _, g, affine, read, fun x inside => ?_⟩
  have range := W.inside j (by omega)
  simp only [List.map_map]
  rw [W.bent, (W.onward j lt).2]
  exact step x _ _ _ ⟨range.1, range.2, inside⟩ (invariant x inside) (W.onward j lt).1

theorem At.down {before : List (K → K)} (move : S.Move true later) (lt : j < last)
    (holds : At W j inputs before) : ∃ all, Neurons S.kind S.σ chain inputs all ∧
      all.length = later ∧ At W (j + 1) (all ++ S.kept inputs) inputs := by
  obtain ⟨m, h, g, values, _, invariant⟩ := holds
  obtain ⟨neurons, mixes, memory, size, step⟩ :=
    move W.a W.z W.low (W.p j) (f (W.p j)) (W.s j) m (W.s (j + 1)) (W.p (j + 1))
  have read : ∀ s ∈ (List.range S.size).map h, Affine inputs s := List.forall_mem_map.2 fun i _ => values i
  obtain ⟨all, layer, length, affine⟩ := build (chain := chain) plain .nil neurons mixes
    (kept := S.kept ((List.range S.size).map h)) read (by unfold kept; split; exact read; nofun)
  refine ⟨all, layer, size ▸ length, memory, _, h, affine, values, fun x inside => ?_⟩
  have range := W.inside j (by omega)
  have maps (A : List (K → K)) : (S.kept A).map (· x) = S.kept (A.map (· x)) := by
    unfold kept; split <;> rfl
  simp only [maps, List.map_map]
  rw [W.bent, (W.onward j lt).2]
  exact step x _ _ _ ⟨range.1, range.2, inside⟩ (invariant x inside) (W.onward j lt).1

theorem At.opening (move : S.First first) : ∃ all, Neurons S.kind S.σ chain [fun x => x] all ∧
    all.length = first ∧ At W 0 (all ++ S.kept [fun x => x]) [fun x => x] := by
  obtain ⟨neurons, mixes, memory, size, step⟩ := move W.a W.z W.low (W.p 0) (f (W.p 0)) (W.s 0)
  obtain ⟨all, layer, length, affine⟩ := build (chain := chain) (inputs := [fun x => x]) plain .nil
    neurons mixes (fun _ => .source) fun _ => .source
  refine ⟨all, layer, size ▸ length, memory, _, _, affine, fun _ => .source (.head _), fun x inside => ?_⟩
  have range := W.inside 0 (by omega)
  have maps : (S.kept [fun x : K => x]).map (· x) = S.kept [x] := by unfold kept; split <;> rfl
  simp only [List.nil_append, maps]
  rw [W.start]
  exact step x ⟨range.1, range.2, inside⟩ W.falls (by split; exact W.spareLeft ‹_›; trivial)

/-- The rest of a layer: each neuron takes a knot, or none does. -/
theorem At.fill (across : gain = 0 ∨ gain = 1 ∧ S.Move false 1) (extra : Nat)
    (le : j + gain * extra ≤ last) (layer : Neurons S.kind S.σ chain inputs old)
    (holds : At W j (old ++ S.kept inputs) inputs) : ∃ all, Neurons S.kind S.σ chain inputs all ∧
      all.length = extra + old.length ∧ At W (j + gain * extra) (all ++ S.kept inputs) inputs := by
  induction extra with
  | zero => exact ⟨old, layer, by simp, holds⟩
  | succ extra ih =>
    rw [Nat.mul_succ, ← Nat.add_assoc] at le ⊢
    obtain ⟨some, layer, length, holds⟩ := ih (by omega)
    rcases across with rfl | ⟨rfl, move⟩
    · obtain ⟨m, h, g, values, rest⟩ := holds
      exact ⟨_, layer.cons _ fun _ => .bias 0, by simp; omega, m, h, g,
        fun i => (values i).mono fun _ => .tail _, rest⟩
    · obtain ⟨all, layer, more, holds⟩ := holds.across plain move le layer
      exact ⟨all, layer, by omega, holds⟩

theorem handsOn (neurons : List (K → K)) : HandsOn S.kind inputs neurons (neurons ++ S.kept inputs) := by
  rcases plain with h | h <;> simp [HandsOn, kept, h]

theorem At.finish {before : List (K → K)} {n : Nat} (room : Room later gain L n)
    (down : L = [] ∨ S.Move true later) (across : gain = 0 ∨ gain = 1 ∧ S.Move false 1)
    (output : S.Output) (all : j + n = last) (holds : At W j inputs before) :
    ∃ g, Outputs S.kind S.σ L inputs g ∧
      ∀ x, (if S.wholeLine then True else W.a ≤ x ∧ x ≤ W.z) → g x = f x := by
  induction room generalizing j inputs before with
  | nil =>
    obtain rfl : j = last := all
    obtain ⟨m, h, g, values, _, invariant⟩ := holds
    obtain ⟨row, result⟩ := output W.a W.z W.low (W.p j) (f (W.p j)) (W.s j) m (W.s (j + 1))
    have range := W.inside j (Nat.le_refl j)
    refine ⟨_, outputs_nil.2 ((affine_applyRow row ((List.range S.size).map h)).trans
      (List.forall_mem_map.2 fun i _ => values i)), fun x inside => ?_⟩
    rw [← W.done, W.bent, List.map_map]
    exact result x _ _ _ ⟨range.1, range.2, inside⟩ (invariant x inside)
      (by split; exact W.spareRight ‹_›; trivial)
  | @cons l L n wide _ ih =>
    have move := down.resolve_left nofun
    obtain ⟨_, layer, opened, holds⟩ := holds.down (chain := l.chain) plain move (by omega)
    obtain ⟨neurons, layer, length, holds⟩ := holds.fill plain across (l.width - later) (by omega) layer
    obtain ⟨g, rest, same⟩ := ih (.inr move) (by omega) holds
    exact ⟨g, outputs_cons.2 ⟨neurons, _, layer, by omega, handsOn plain _, rest⟩, same⟩

/-- The rule. The first layer opens with `first` neurons, and each other with `later`. -/
theorem sound {n : Nat} {p : K} (start : S.First first) (down : L.length ≤ 1 ∨ S.Move true later)
    (across : gain = 0 ∨ gain = 1 ∧ S.Move false 1) (output : S.Output) (room : Room later gain L n)
    (sizes : 0 < n ∧ first ≤ later)
    (enough : p ≤ ((n + gain * (later - first) + if S.spare = .none then 1 else 0 : Nat) : K))
    (f : K → K) (left right : K) (few : PiecesAtMost f p) :
    ComputesOn ⟨S.kind, S.σ, L⟩ (fun x => if S.wholeLine then True else left ≤ x ∧ x ≤ right) f := by
  obtain _ | @⟨l, L, n, wide, room⟩ := room
  · omega
  have total : gain * (l.width - first) = gain * (l.width - later) + gain * (later - first) := by
    rw [← Nat.mul_add]; congr 1; omega
  have computes {f : K → K} (W : Sweep f S.spare (gain * (l.width - first) + n) left right) :
      ComputesOn ⟨S.kind, S.σ, l :: L⟩ (fun x => if S.wholeLine then True else left ≤ x ∧ x ≤ right) f := by
    obtain ⟨_, layer, opened, holds⟩ := At.opening (W := W) (chain := l.chain) plain start
    obtain ⟨neurons, layer, length, holds⟩ := holds.fill plain across (l.width - first) (by omega) layer
    obtain ⟨g, rest, same⟩ := holds.finish plain room (down.imp_left (by simp)) across output (by omega)
    refine ⟨g, outputs_cons.2 ⟨neurons, _, layer, by omega, handsOn plain _, rest⟩,
      fun x inside => same x ?_⟩
    split
    · trivial
    · have inside := cast (if_neg ‹_›) inside
      exact ⟨Std.le_trans W.covers.1 inside.1, Std.le_trans inside.2 W.covers.2⟩
  obtain ⟨B, breaks, short⟩ := few
  have short := cast_le.1 (cast_succ (K := K) _ ▸ Std.le_trans short enough)
  rcases breaks.sweeps S.spare (gain * (l.width - first) + n) left right
    (by split at short <;> simp only [*, if_true, if_false] <;> omega) with ⟨⟨W⟩⟩ | ⟨⟨W⟩⟩
  · exact computes W
  · obtain ⟨g, network, same⟩ := computes W
    exact ⟨_, network.scale (-1) 0, fun x inside => by
      simp only [same x inside]; clear computes same down across short enough total; grind only⟩

end Scheme

theorem universal_of_computesOn {A : Architecture} {p : K}
    (h : ∀ f (_ _ : K), PiecesAtMost f p → ComputesOn A (fun _ => True) f) : Universal A p :=
  fun f few => let ⟨_, network, same⟩ := h f 0 0 few; network.congr fun x => (same x trivial).symm

end Depthsep
