import Depthsep.Networks
import Depthsep.Polylines
/-! Networks with rational weights: the functions that they compute, and programs for these. -/
namespace Depthsep
open Fractions
noncomputable section
variable {K X : Type} [OrderedField K] {x y z : K}

/-- A bias, and then a weight for each source. A maxout neuron has several of these in a row. -/
abbrev Row := List Rat

/-- The rows of each layer, and the output's. Sources come in the order of `Neurons`, the last one
first. A residual layer starts with the row that mixes its neurons. -/
structure Weights where
  layers : List (List Row)
  output : Row

def weighted (bias : Rat) : List Rat → List (X → K) → X → K
  | w :: ws, s :: sources => fun x => ofRat w * s x + weighted bias ws sources x
  | _, _ => fun _ => ofRat bias

def weightedLine (bias : Rat) : List Rat → List Line → Line
  | w :: ws, s :: sources =>
    if w = 0 then weightedLine bias ws sources else s.mix w (weightedLine bias ws sources)
  | _, _ => .const bias

def Row.function (row : Row) (sources : List (X → K)) := weighted (row.headD 0) row.tail sources
def Row.line (row : Row) (sources : List Line) := weightedLine (row.headD 0) row.tail sources

theorem Row.affine (row : Row) (sources : List (X → K)) : Affine sources (row.function sources) := by
  unfold function
  generalize row.tail = ws
  induction ws generalizing sources with
  | nil => exact .bias _
  | cons w ws ih =>
    cases sources with
    | nil => exact .bias _
    | cons s sources => exact .add _ List.mem_cons_self ((ih sources).mono (by grind))

/-- The lines have at `x` the values that the functions have at `z`. -/
def Match (x z : K) (lines : List Line) (sources : List (K → K)) : Prop :=
  lines.map (·.at x) = sources.map (· z)

theorem Match.length {lines sources} (h : Match x z lines sources) : lines.length = sources.length := by
  simpa using congrArg List.length h

theorem Match.row {lines sources} (h : Match x z lines sources) (row : Row) :
    (row.line lines).at x = row.function sources z := by
  unfold Row.function Row.line
  generalize row.tail = ws
  induction ws generalizing sources lines with
  | nil => exact Line.at_const _
  | cons w ws ih =>
    match lines, sources with
    | [], [] => exact Line.at_const _
    | [], _ :: _ | _ :: _, [] => simp [Match] at h
    | l :: lines, s :: sources =>
      obtain ⟨head, tail⟩ := List.cons.inj h
      simp only [weightedLine, weighted]
      split
      · rename_i zero
        rw [ih tail, zero, ofRat_zero]
        grind
      · rw [Line.at_mix, ih tail]
        grind

def larger (l m : Line) (next : Line → Tree) : Tree := .branch (m.mix (-1) l) (next l) (next m)

theorem larger_gives {l m : Line} {next : Line → Tree}
    (h : ∀ n, n.at x = maximum (l.at x) (m.at x) → (next n).Gives x y) :
    (larger l m next).Gives x y := by
  simp only [larger, Tree.Gives, Line.at_mix, ofRat_neg, ofRat_one]
  exact ⟨fun _ => h l (by grind [maximum]), fun _ => h m (by grind [maximum])⟩

def largest (g : Nat → Line) : List Nat → (Line → Tree) → Tree
  | [], next => next (g 0)
  | r :: ranks, next => largest g ranks fun l => larger (g r) l next

def Activation.run (g : Nat → Line) (next : Line → Tree) : Activation → Tree
  | .relu => .branch (g 0) (next (g 0)) (next (.const 0))
  | .leaky slope => larger (g 0) ((g 0).mix slope (.const 0)) next
  | .abs => larger (g 0) ((g 0).mix (-1) (.const 0)) next
  | .hardtanh => larger (g 0) (.const (-1)) fun l =>
    .branch (l.mix (-1) (.const 1)) (next l) (next (.const 1))
  | .maxout rank => largest g (List.range rank) next

theorem Activation.run_gives (σ : Activation) {g : Nat → Line} {next : Line → Tree}
    (h : ∀ n, n.at x = σ.apply (fun r => (g r).at x) → (next n).Gives x y) :
    (σ.run g next).Gives x y := by
  cases σ with
  | relu =>
    exact ⟨fun _ => h _ (by grind [apply, Depthsep.relu, maximum]),
      fun _ => h _ (by rw [Line.at_const, ofRat_zero]; grind [apply, Depthsep.relu, maximum])⟩
  | leaky s | abs =>
    refine larger_gives fun n same => h n ?_
    simp only [same, Line.at_mix, Line.at_const, ofRat_zero, ofRat_neg, ofRat_one, apply,
      Depthsep.abs]
    grind [maximum]
  | hardtanh =>
    rw [run]
    refine larger_gives (x := x) (y := y) fun n same => ?_
    simp only [Tree.Gives, Line.at_mix, Line.at_const, ofRat_neg, ofRat_one] at same ⊢
    exact ⟨fun _ => h _ (by grind [apply, minimum]),
      fun _ => h _ (by rw [Line.at_const, ofRat_one]; grind [apply, minimum])⟩
  | maxout rank =>
    simp only [run, apply] at h ⊢
    generalize List.range rank = ranks at h
    induction ranks generalizing next with
    | nil => exact h _ rfl
    | cons r ranks ih => exact ih fun l hl => larger_gives fun n hn => h n (by rw [hn, hl]; rfl)

variable (kind : Kind) (σ : Activation)

def neuronsOf (chain : Nat) (inputs : List (X → K)) :
    List Row → List (X → K) → List (X → K)
  | [], earlier => earlier
  | row :: rows, earlier =>
    let sources := reads kind inputs earlier
    neuronsOf chain inputs rows <| (fun x => σ.apply fun r =>
      Row.function (row.drop (r * (sources.length + 1))) sources x - link kind chain earlier x)
      :: earlier

def runNeurons (chain : Nat) (inputs : List Line) (next : List Line → Tree) :
    List Row → List Line → Tree
  | [], earlier => next earlier
  | row :: rows, earlier =>
    let sources := reads kind inputs earlier
    let sum (r) := Row.line (row.drop (r * (sources.length + 1))) sources
    let linked := kind = .linked ∧ earlier.length % chain ≠ 0
    σ.run (fun r => if linked then (earlier.headD (.const 0)).mix (-1) (sum r) else sum r)
      fun l => runNeurons chain inputs next rows (l :: earlier)

theorem neuronsOf_neurons {chain : Nat} {inputs earlier : List (X → K)} (rows : List Row)
    (h : Neurons kind σ chain inputs earlier) :
    Neurons kind σ chain inputs (neuronsOf kind σ chain inputs rows earlier) ∧
      (neuronsOf kind σ chain inputs rows earlier).length = rows.length + earlier.length := by
  induction rows generalizing earlier with
  | nil => exact ⟨h, by simp [neuronsOf]⟩
  | cons row rows ih =>
    have := ih (h.cons _ fun r =>
      Row.affine (row.drop (r * ((reads kind inputs earlier).length + 1))) _)
    exact ⟨this.1, this.2.trans (by simp; omega)⟩

theorem runNeurons_gives {chain : Nat} {inputs earlier : List (K → K)} {ins before : List Line}
    {next : List Line → Tree} (rows : List Row) (given : Match x z ins inputs)
    (known : Match x z before earlier)
    (h : ∀ lines, Match x z lines (neuronsOf kind σ chain inputs rows earlier) →
      (next lines).Gives x y) : (runNeurons kind σ chain ins next rows before).Gives x y := by
  induction rows generalizing earlier before with
  | nil => exact h _ known
  | cons row rows ih =>
    have read : Match x z (reads kind ins before) (reads kind inputs earlier) := by
      unfold reads Match at *
      split <;> simp [given, known]
    have head : (before.headD (.const 0)).at x = earlier.headD (fun _ => 0) z := by
      clear ih h read
      cases before <;> cases earlier <;> simp_all [Match, Line.at_const]
    rw [neuronsOf] at h
    simp only [runNeurons]
    refine σ.run_gives (x := x) fun l value => ih (before := l :: before) ?_ h
    refine List.cons_eq_cons.2 ⟨value.trans ?_, known⟩
    congr 1
    funext r
    simp only [link, known.length, read.length]
    split
    · rw [Line.at_mix, read.row, head, ofRat_neg, ofRat_one]; grind only
    · rw [read.row]; grind only

def hiddenRows (rows : List Row) : List Row := if kind = .residual then rows.tail else rows

def outputOf (output : Row) : List Layer → List (List Row) → List (K → K) → K → K
  | layer :: rest, rows :: later, inputs =>
    let neurons := neuronsOf kind σ layer.chain inputs (hiddenRows kind rows) []
    outputOf output rest later <| match kind with
      | .residual => inputs.map fun s x => s x + Row.function (rows.headD []) neurons x
      | .densenet => neurons ++ inputs
      | _ => neurons
  | _, _, inputs => output.function inputs

def runLayers (output : Row) (next : Line → Tree) : List Layer → List (List Row) → List Line → Tree
  | layer :: rest, rows :: later, inputs =>
    let onward (neurons : List Line) := runLayers output next rest later <| match kind with
      | .residual => inputs.map fun s => s.mix 1 (Row.line (rows.headD []) neurons)
      | .densenet => neurons ++ inputs
      | _ => neurons
    runNeurons kind σ layer.chain inputs onward (hiddenRows kind rows) []
  | _, _, inputs => next (output.line inputs)

theorem outputOf_outputs (output : Row) (L : List Layer) (all : List (List Row))
    (inputs : List (K → K)) (one : OneStream kind inputs)
    (widths : L.map (·.width) = all.map fun rows => (hiddenRows kind rows).length) :
    Outputs kind σ L inputs (outputOf kind σ output L all inputs) := by
  induction L generalizing all inputs with
  | nil => exact outputs_nil.2 (output.affine inputs)
  | cons layer rest ih =>
    obtain _ | ⟨rows, later⟩ := all
    · simp at widths
    obtain ⟨width, widths⟩ := List.cons.inj widths
    obtain ⟨neurons, length⟩ :=
      neuronsOf_neurons kind σ (chain := layer.chain) (inputs := inputs) (hiddenRows kind rows) .nil
    have step {next} (hands : HandsOn kind inputs _ next) := outputs_cons.2
      ⟨_, next, neurons, length.trans width.symm, hands, ih later next (hands.oneStream one) widths⟩
    cases kind
    case residual =>
      obtain ⟨s, rfl⟩ := one rfl
      exact step (handsOn_residual.2 ⟨_, Row.affine _ _, rfl⟩)
    all_goals exact step rfl

theorem runLayers_gives (output : Row) {next : Line → Tree} (L : List Layer) (all : List (List Row))
    {inputs : List (K → K)} {ins : List Line} (given : Match x z ins inputs)
    (h : ∀ l, l.at x = outputOf kind σ output L all inputs z → (next l).Gives x y) :
    (runLayers kind σ output next L all ins).Gives x y := by
  induction L generalizing all inputs ins with
  | nil => exact h _ (given.row output)
  | cons layer rest ih =>
    obtain _ | ⟨rows, later⟩ := all
    · exact h _ (given.row output)
    refine runNeurons_gives kind σ (earlier := []) _ given rfl fun lines known => ih later ?_ h
    cases kind
    case residual =>
      have := congrArg (List.map (· + (Row.line (rows.headD []) lines).at x)) given
      have one (a : K) : 1 * a = a := by grind only
      simpa only [Match, List.map_map, Function.comp_def, Line.at_mix, ofRat_one, one, known.row]
        using this
    case densenet => unfold Match at *; simp only [List.map_append, given, known]
    all_goals exact known

def Weights.program (W : Weights) (A : Architecture) : Program :=
  fun input next => runLayers A.kind A.activation W.output next A.layers W.layers [input]

def Weights.fit (W : Weights) (A : Architecture) : Bool :=
  A.layers.map (·.width) = W.layers.map fun rows => (hiddenRows A.kind rows).length

/-- Weights of the right sizes are a network of the architecture, and its program is exact. -/
theorem Weights.sound {W : Weights} {A : Architecture} (fit : W.fit A) :
    ∃ f : K → K, Computes A f ∧ (W.program A).Runs f :=
  ⟨_, outputOf_outputs _ _ W.output _ _ _ (.single _) (of_decide_eq_true fit),
    fun x _ input _ next =>
      runLayers_gives (z := input.at x) (inputs := [fun x => x]) _ _ _ _ _ rfl next⟩

/-! ## Networks that a statement gives node by node -/

def runNodes (next : Line → Tree) : List Node → List Line → Tree
  | [], values => next (values.getLastD (.const 0))
  | node :: rest, values =>
    let g := weightedLine node.bias node.weights values
    let onward (l : Line) := runNodes next rest (values ++ [l])
    if node.isRelu then Activation.relu.run (fun _ => g) onward else onward g

def nodeProgram (nodes : List Node) : Program := fun input next => runNodes next nodes [input]

theorem weightedLine_at (bias : Rat) (weights : List Rat) (values : List Line) :
    (weightedLine bias weights values).at x =
      (weights.zipWith (ofRat · * ·) (values.map (·.at x))).sum + ofRat bias := by
  fun_induction weightedLine bias weights values with
  | case1 ws s sources ih => simp only [ih, List.map_cons, List.zipWith, List.sum_cons, ofRat_zero]; grind
  | case2 w ws s sources _ ih =>
    simp only [Line.at_mix, ih, List.map_cons, List.zipWith, List.sum_cons]; grind
  | case3 weights values empty =>
    rw [Line.at_const]
    cases weights <;> cases values <;> first | (exfalso; exact empty _ _ _ _ rfl rfl) | (simp; grind)

theorem nodeProgram_runs (nodes : List Node) : (nodeProgram nodes).Runs fun x : K => evaluate nodes [x] := by
  suffices ∀ (x y : K) next values,
      (∀ l, l.at x = evaluate nodes (values.map (·.at x)) → (next l).Gives x y) →
      (runNodes next nodes values).Gives x y from fun x y input next => this x y next [input]
  intro x y next
  induction nodes with
  | nil =>
    refine fun values h => h _ ?_
    rw [evaluate, ← ofRat_zero, ← Line.at_const (x := x)]
    exact (List.getLastD_map (f := (Line.at · x))).symm
  | cons node rest ih =>
    intro values h
    simp only [evaluate, ← weightedLine_at] at h
    simp only [runNodes]
    split <;> rename_i isRelu
    · exact Activation.run_gives _ fun l value =>
        ih _ (by simpa [isRelu, value, Activation.apply] using h)
    · exact ih _ (by simpa [isRelu] using h)

end
end Depthsep
