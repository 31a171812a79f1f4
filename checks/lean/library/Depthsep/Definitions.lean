/-!
# What the statements mean

An exported theorem uses the words of this file and of Lean itself, and no others. So a reader who
agrees with this file has only Lean's kernel left to trust.
-/
namespace Depthsep
open Lean.Grind Std Classical
noncomputable section

/-- A linearly ordered field. The real numbers are one, so every theorem holds of them. -/
class OrderedField (K : Type) extends
  Field K, LE K, LT K, LawfulOrderLT K, IsLinearOrder K, OrderedRing K

variable {K X : Type} [OrderedField K]

/-! ## Formulas -/

instance : NatCast K := Semiring.natCast
instance : IntCast K := Ring.intCast
def ofRat (q : Rat) : K := (q.num : K) / (q.den : K)
def maximum (a b : K) : K := if a ≤ b then b else a
def minimum (a b : K) : K := if a ≤ b then a else b
def relu (a : K) : K := maximum a 0
def abs (a : K) : K := maximum a (-a)

/-- The reals have roots and floors. A theorem asks for them only if a formula needs them. -/
class Roots (K : Type) [OrderedField K] where
  root : Nat → K → K
  spec : ∀ n a, 0 < n → 0 ≤ a → 0 ≤ root n a ∧ root n a ^ n = a

class Floors (K : Type) [OrderedField K] where
  floor : K → Int
  spec : ∀ a, (floor a : K) ≤ a ∧ a < (floor a : K) + 1

export Roots (root)
export Floors (floor)

/-- The product of `f 0, …, f (n - 1)`. -/
def prod : Nat → (Nat → K) → K
  | 0, _ => 1
  | n + 1, f => prod n f * f n

/-- `C(m, 0) + … + C(m, n)`, by Pascal's rule. -/
def binomialSum : Nat → Nat → Nat
  | m + 1, n + 1 => binomialSum m (n + 1) + binomialSum m n
  | _, _ => 1

/-! ## Networks

A neuron is the function `X → K` that it computes from the network's input. -/

inductive Kind | feedforward | linked | dense | residual | densenet
  deriving DecidableEq

inductive Activation | relu | leaky (slope : Rat) | abs | hardtanh | maxout (rank : Nat)
  deriving DecidableEq

/-- A linked layer falls into chains of `chain` neurons. Other kinds ignore that number. -/
structure Layer where
  width : Nat
  chain : Nat

structure Architecture where
  kind : Kind
  activation : Activation
  layers : List Layer

/-- The layers `layer 0, …, layer (k - 1)`. -/
def layers (k : Nat) (layer : Nat → Layer) : List Layer := (List.range k).map layer

/-- A neuron's value. Its pre-activation is `g 0`; only maxout has several. -/
def Activation.apply (g : Nat → K) : Activation → K
  | .relu => Depthsep.relu (g 0)
  | .leaky slope => maximum (g 0) (ofRat slope * g 0)
  | .abs => Depthsep.abs (g 0)
  | .hardtanh => minimum (maximum (g 0) (-1)) 1
  | .maxout rank => (List.range rank).foldr (fun r => maximum (g r)) (g 0)

/-- A weighted sum of the `sources`, plus a bias. -/
inductive Affine (sources : List (X → K)) : (X → K) → Prop
  | bias (b : K) : Affine sources fun _ => b
  | add (w : K) {s g} : s ∈ sources → Affine sources g → Affine sources fun x => w * s x + g x

/-- What a neuron reads: the layer's inputs and, in a dense layer, the neurons before it. -/
def reads {α : Type} (kind : Kind) (inputs earlier : List α) : List α :=
  if kind = .dense then inputs ++ earlier else inputs

/-- What a link subtracts: the neuron just before, unless a new chain starts here. -/
def link (kind : Kind) (chain : Nat) (earlier : List (X → K)) (x : X) : K :=
  if kind = .linked ∧ earlier.length % chain ≠ 0 then earlier.headD (fun _ => 0) x else 0

/-- The neurons of one layer with these `inputs`, the last one first. -/
inductive Neurons (kind : Kind) (σ : Activation) (chain : Nat) (inputs : List (X → K)) :
    List (X → K) → Prop
  | nil : Neurons kind σ chain inputs []
  | cons {earlier} (g : Nat → X → K) :
    Neurons kind σ chain inputs earlier → (∀ r, Affine (reads kind inputs earlier) (g r)) →
    Neurons kind σ chain inputs
      ((fun x => σ.apply fun r => g r x - link kind chain earlier x) :: earlier)

/-- What a layer hands to the `next`. A residual block adds a mix of its neurons to each input.
(A bias in that mix gives no further functions, since the later biases could take its place.) -/
def HandsOn (kind : Kind) (inputs neurons next : List (X → K)) : Prop :=
  match kind with
  | .residual => ∃ mixes : List (X → K), mixes.length = inputs.length ∧
      (∀ m ∈ mixes, Affine neurons m) ∧ next = inputs.zipWith (fun s m x => s x + m x) mixes
  | .densenet => next = neurons ++ inputs
  | _ => next = neurons

/-- `Network kind σ layers inputs hidden f`: some weights give these hidden neurons and output. -/
def Network (kind : Kind) (σ : Activation) :
    List Layer → (inputs hidden : List (X → K)) → (f : X → K) → Prop
  | [], inputs, hidden, f => hidden = [] ∧ Affine inputs f
  | layer :: rest, inputs, hidden, f => ∃ neurons next later,
    Neurons kind σ layer.chain inputs neurons ∧ neurons.length = layer.width ∧
    HandsOn kind inputs neurons next ∧ Network kind σ rest next later f ∧ hidden = neurons ++ later

/-- Some network of the architecture, with one input, computes `f`. -/
def Computes (A : Architecture) (f : K → K) : Prop :=
  ∃ hidden, Network A.kind A.activation A.layers [fun x => x] hidden f

/-- The same on a part `D` of the line. -/
def ComputesOn (A : Architecture) (D : K → Prop) (f : K → K) : Prop :=
  ∃ g, Computes A g ∧ ∀ x, D x → g x = f x

/-- A node of one given network: its weights on the input and on each earlier node, in order. -/
structure Node where
  isRelu : Bool
  weights : List Rat
  bias : Rat

/-- The last node's value, given the values so far. At the start these are `[x]`. -/
def evaluate : List Node → List K → K
  | [], values => values.getLastD 0
  | node :: rest, values =>
    let g := (node.weights.zipWith (ofRat · * ·) values).sum + ofRat node.bias
    evaluate rest (values ++ [if node.isRelu then relu g else g])

/-! ## Pieces -/

def AffineOn (f : K → K) (u v : K) : Prop := ∃ a b, ∀ x, u ≤ x → x ≤ v → f x = a * x + b

/-- `f` is affine on each closed interval that has no point of `B` inside. -/
def Breaks (B : List K) (f : K → K) : Prop :=
  ∀ u v, (∀ p ∈ B, p ≤ u ∨ v ≤ p) → AffineOn f u v

/-- `f` is continuous and piecewise linear, with at most `p` pieces. -/
def PiecesAtMost (f : K → K) (p : K) : Prop := ∃ B, Breaks B f ∧ (B.length : K) + 1 ≤ p

def PiecesAtLeast (f : K → K) (p : K) : Prop := ∀ B, Breaks B f → p ≤ (B.length : K) + 1

/-- `[a, b]` falls into `n` intervals, each of which has the property `R`. -/
def Steps (R : K → K → Prop) : Nat → K → K → Prop
  | 0, a, b => a = b
  | n + 1, a, b => ∃ c, a < c ∧ R a c ∧ Steps R n c b

def ChangesSign (f : K → K) (n : Nat) : Prop := ∃ a b, Steps (fun u v => f u * f v < 0) n a b

/-- `f` bends `n` times, and is constant neither before these bends nor after them. -/
def BendsBetweenSlopes (f : K → K) (n : Nat) : Prop :=
  ∃ a b, (∃ x, x < a ∧ f x ≠ f a) ∧ Steps (fun u v => ¬AffineOn f u v) n a b ∧
    ∃ x, b < x ∧ f x ≠ f b

/-- `f` is `max(x, -1)` left of 0, and then runs 0, 1, 0, … for `n` laps of length 1. -/
def IsSawtooth (f : K → K) (n : Nat) : Prop :=
  (∀ x, x ≤ 0 → f x = maximum x (-1)) ∧
  ∀ j < n, ∀ t : K, 0 ≤ t → t ≤ 1 → f (j + t) = if j % 2 = 0 then t else 1 - t

/-! ## Statements about networks with one input -/

def AtMost (A : Architecture) (p : K) : Prop := ∀ f, Computes A f → PiecesAtMost f p

/-- The same of all plain ReLU networks with at most so many hidden layers and neurons. -/
def AtMostWithin (depth : Nat) (neurons p : K) : Prop := ∀ L : List Layer, L.length ≤ depth →
  ((L.map (·.width)).sum : Nat) ≤ neurons → AtMost ⟨.feedforward, .relu, L⟩ p

def Attains (A : Architecture) (p : K) : Prop := ∃ f, Computes A f ∧ PiecesAtLeast f p

/-- This very network computes a function of the architecture, with at least `p` pieces. -/
def Builds (A : Architecture) (nodes : List Node) (p : K) : Prop :=
  Computes A (fun x : K => evaluate nodes [x]) ∧ PiecesAtLeast (fun x => evaluate nodes [x]) p

/-- On `D`, each network agrees with a function of at most `p` pieces. -/
def AtMostOn (A : Architecture) (D : K → Prop) (p : K) : Prop :=
  ∀ f, Computes A f → ∃ g, PiecesAtMost g p ∧ ∀ x, D x → g x = f x

def AttainsOn (A : Architecture) (D : K → Prop) (p : K) : Prop :=
  ∃ f, Computes A f ∧ ∀ g, (∀ x, D x → g x = f x) → PiecesAtLeast g p

def Crossings (A : Architecture) (p : K) : Prop :=
  ∃ (f : K → K) (n : Nat), Computes A f ∧ ChangesSign f n ∧ p ≤ n

def Sloped (A : Architecture) (p : K) : Prop :=
  ∃ (f : K → K) (n : Nat), Computes A f ∧ BendsBetweenSlopes f n ∧ p ≤ n + 1

def Sawtooth (A : Architecture) (p : K) : Prop :=
  ∃ (f : K → K) (n : Nat), Computes A f ∧ IsSawtooth f n ∧ p ≤ n

/-- Every function of at most `p` pieces is some network's, on the whole line. -/
def Universal (A : Architecture) (p : K) : Prop := ∀ f, PiecesAtMost f p → Computes A f

def UniversalOnIntervals (A : Architecture) (p : K) : Prop :=
  ∀ f a b, PiecesAtMost f p → ComputesOn A (fun x => a ≤ x ∧ x ≤ b) f

/-! ## Statements about ReLU networks with `n` inputs -/

def coordinates (n : Nat) : List ((Fin n → K) → K) := (List.finRange n).map fun i x => x i

/-- Which of the neurons are on at `x`. -/
def pattern (hidden : List (X → K)) (x : X) : List Bool := hidden.map fun h => 0 < h x

/-- One point inside each of some activation regions: the patterns differ, and persist nearby. -/
def InRegions {n : Nat} (hidden : List ((Fin n → K) → K)) (points : List (Fin n → K)) : Prop :=
  (points.map (pattern hidden)).Nodup ∧ ∀ x ∈ points, ∃ ε : K, 0 < ε ∧
    ∀ y, (∀ i, abs (y i - x i) < ε) → pattern hidden y = pattern hidden x

def RegionsAtMost (A : Architecture) (n : Nat) (p : K) : Prop :=
  ∀ hidden f points, Network A.kind A.activation A.layers (coordinates (K := K) n) hidden f →
    InRegions hidden points → (points.length : K) ≤ p

def RegionsAttained (A : Architecture) (n : Nat) (p : K) : Prop :=
  ∃ hidden f points, Network A.kind A.activation A.layers (coordinates (K := K) n) hidden f ∧
    InRegions hidden points ∧ p ≤ (points.length : K)

def between {n : Nat} (t : K) (x y : Fin n → K) : Fin n → K := fun i => x i + t * (y i - x i)

def Segment {n : Nat} (R : (Fin n → K) → Prop) (x y : Fin n → K) : Prop :=
  ∀ t, 0 ≤ t → t ≤ 1 → R (between t x y)

/-- The `regions` cover the space. Each is connected by segments, and `f` is affine on it. -/
def LinearRegions {n : Nat} (f : (Fin n → K) → K) (regions : List ((Fin n → K) → Prop)) : Prop :=
  (∀ x, ∃ R ∈ regions, R x) ∧ ∀ R ∈ regions,
    (∀ x y, R x → R y → Relation.TransGen (Segment R) x y) ∧
    ∃ g, Affine (coordinates n) g ∧ ∀ x, R x → f x = g x

def LinearRegionsAtMost (A : Architecture) (n : Nat) (p : K) : Prop :=
  ∀ hidden f, Network A.kind A.activation A.layers (coordinates (K := K) n) hidden f →
    ∃ regions, LinearRegions f regions ∧ (regions.length : K) ≤ p

def LinearRegionsAttained (A : Architecture) (n : Nat) (p : K) : Prop :=
  ∃ hidden f, Network A.kind A.activation A.layers (coordinates (K := K) n) hidden f ∧
    ∀ regions, LinearRegions f regions → p ≤ (regions.length : K)

/-! ## One architecture within another -/

/-- Each network of `A` with `n` inputs equals one of `B`. -/
def Includes (K : Type) [OrderedField K] (A B : Architecture) (n : Nat) : Prop :=
  ∀ hidden f, Network A.kind A.activation A.layers (coordinates (K := K) n) hidden f →
    ∃ others, Network B.kind B.activation B.layers (coordinates n) others f

/-- Neuron `j` of a first layer that has links in its first `pairs` pairs only. -/
def firstLayer (pairs : Nat) (a b : Nat → K) (j : Nat) (x : K) : K :=
  relu (a j * x + b j - if j % 2 = 1 ∧ j < 2 * pairs then relu (a (j - 1) * x + b (j - 1)) else 0)

/-- A network computes `f`, with these `neurons` in place of its first layer. -/
def ComputesFrom (A : Architecture) (neurons : Nat → K → K) (f : K → K) : Prop :=
  ∃ first rest hidden, A.layers = first :: rest ∧
    Network A.kind A.activation rest ((List.range first.width).map neurons) hidden f

/-! ## Counting the breakpoints and zeros of any piecewise-linear function -/

def PiecewiseLinear (f : K → K) : Prop := ∃ B, Breaks B f

/-- The slope of `f` beside `x`: on the left if `side` is -1, and on the right if it is 1. -/
def slope (side : K) (f : K → K) (x : K) : K := @epsilon K ⟨0⟩ fun s =>
  ∃ ε, 0 < ε ∧ ∀ t, 0 ≤ t → t ≤ ε → f (x + side * t) = f x + s * (side * t)

/-- How many points have the property, if these are finitely many. -/
def count (P : K → Prop) : Nat := (epsilon fun L : List K => L.Nodup ∧ ∀ x, x ∈ L ↔ P x).length

/-- A breakpoint, or a zero on a sloped piece. -/
def Notable (f : K → K) (x : K) : Prop := slope (-1) f x ≠ slope 1 f x ∨ f x = 0 ∧ slope (-1) f x ≠ 0

def breakCount (f : K → K) : Nat := count fun x => slope (-1) f x ≠ slope 1 f x

/-- The zeros on sloped pieces. One at a breakpoint counts for each sloped piece beside it. -/
def rootCount (f : K → K) : Nat := count (fun x => f x = 0 ∧ slope (-1) f x ≠ 0) +
  count fun x => f x = 0 ∧ slope 1 f x ≠ 0 ∧ slope (-1) f x ≠ slope 1 f x

/-- The pieces on which `f` is zero: those that end somewhere, and one that does not. -/
def flatCount (f : K → K) : Nat := count (fun x => f x = 0 ∧ slope (-1) f x = 0 ∧ slope 1 f x ≠ 0) +
  if ∃ a, ∀ x, a ≤ x → f x = 0 then 1 else 0

/-! ## Sequences -/

/-- The state after `i` steps. Each step may depend on its number. -/
def orbit (start : List K) (step : Nat → (Nat → K) → List K) : Nat → Nat → K
  | 0 => (start.getD · 0)
  | i + 1 => ((step i (orbit start step i)).getD · 0)

/-- On `D`, each entry of the `state` is an output of the same plain ReLU layers. -/
def ComputeAll {n : Nat} (L : List Layer) (D : (Fin n → K) → Prop) (state : (Fin n → K) → Nat → K) :=
  ∃ hidden, ∀ j, ∃ f, Network .feedforward .relu L (coordinates n) hidden f ∧ ∀ x, D x → f x = state x j

/-! ## Integrals, after Darboux -/

/-- The area of some step function that lies above `f` from `a` to `b`. -/
inductive UpperSum (f : K → K) : (a b area : K) → Prop
  | empty (a) : UpperSum f a a 0
  | step {a b c area} (height : K) : a ≤ b → (∀ x, a ≤ x → x ≤ b → f x ≤ height) →
    UpperSum f b c area → UpperSum f a c (height * (b - a) + area)

def IntegralAtLeast (f : K → K) (a b I : K) : Prop := ∀ area, UpperSum f a b area → I ≤ area

def IntegralAtMost (f : K → K) (a b I : K) : Prop := IntegralAtLeast (-f ·) a b (-I)

/-- `I` lies between all lower and all upper sums. For an integrable real `f`, one number does. -/
def IsIntegral (f : K → K) (a b I : K) : Prop := IntegralAtLeast f a b I ∧ IntegralAtMost f a b I

end
end Depthsep
