import Depthsep.Measures
import Depthsep.Padding
/-! One layer of any width, from a start and a tooth that is repeated along the line. -/
namespace Depthsep
open Fractions
noncomputable section
variable {K : Type} [OrderedField K] {kind : Kind} {σ : Activation} {chain w v : Nat}
  {f g t : K → K}

/-! ## Two layers side by side -/

theorem Neurons.append {inputs first second : List (K → K)} (h : Neurons kind σ chain inputs first)
    (more : Neurons kind σ chain inputs second) (whole : first.length % chain = 0) :
    Neurons kind σ chain inputs (second ++ first) := by
  induction more with
  | nil => exact h
  | @cons earlier g _ affine ih =>
    have same : link kind chain earlier = link kind chain (earlier ++ first) := by
      funext x
      have rest : (earlier ++ first).length % chain = earlier.length % chain := by
        rw [List.length_append, Nat.add_mod, whole, Nat.add_zero, Nat.mod_mod]
      simp only [link, rest]
      cases earlier <;> simp
    rw [same]
    exact ih.cons g fun r => (affine r).mono fun s hs =>
      mem_reads.2 ((mem_reads.1 hs).imp_right (.imp_right (List.mem_append_left _)))

/-- `g` is a mix of the neurons of one layer. -/
def Spans (kind : Kind) (σ : Activation) (chain width : Nat) (g : K → K) : Prop :=
  ∃ neurons, Neurons kind σ chain [fun x => x] neurons ∧ neurons.length = width ∧ Affine neurons g

theorem Spans.add (c : K) (first : Spans kind σ chain w f) (second : Spans kind σ chain v g)
    (whole : w % chain = 0) : Spans kind σ chain (w + v) fun x => c * g x + f x := by
  obtain ⟨N, layer, rfl, mix⟩ := first
  obtain ⟨M, more, rfl, other⟩ := second
  exact ⟨_, layer.append more whole, by simp; omega,
    (other.mono fun _ => List.mem_append_left _).mix c (mix.mono fun _ => List.mem_append_right _)⟩

/-- The kind of a tooth, which brings no skip of its own. -/
def Kind.tooth (kind : Kind) : Kind := if kind = .linked then kind else .feedforward

theorem Computes.spans (h : Computes ⟨kind.tooth, σ, [⟨v, chain⟩]⟩ g) : Spans kind σ chain v g := by
  obtain ⟨neurons, next, layer, width, hands, output⟩ := outputs_cons.1 h
  obtain rfl : next = neurons := by cases kind <;> exact hands
  exact ⟨_, layer.retie (by cases kind <;> nofun) (fun _ h => h)
    (.inr fun _ _ => by cases kind <;> rfl), width, outputs_nil.1 output⟩

/-- A residual layer that is not constant reads its stream, which can then carry more neurons. -/
theorem Computes.beside (h : Computes ⟨kind, σ, [⟨w, chain⟩]⟩ f) (more : Spans kind σ chain v g)
    (whole : w % chain = 0) (moves : kind = .residual → ∃ x y, f x ≠ f y) :
    Computes ⟨kind, σ, [⟨w + v, chain⟩]⟩ fun x => 1 * g x + f x := by
  obtain ⟨N, next, layer, width, hands, output⟩ := outputs_cons.1 h
  obtain ⟨M, further, rfl, mix⟩ := more
  cases (show N.length = w from width)
  replace output := outputs_nil.1 output
  suffices ∃ next', HandsOn kind [fun x => x] (M ++ N) next' ∧ Affine next' fun x => 1 * g x + f x from
    let ⟨_, hands, output⟩ := this
    outputs_cons.2 ⟨_, _, layer.append further whole, by simp; omega, hands, outputs_nil.2 output⟩
  clear h layer further
  cases kind
  case residual =>
    obtain ⟨m, old, rfl⟩ := handsOn_residual.1 hands
    obtain ⟨a, b, line⟩ := output.single
    obtain ⟨x, y, differ⟩ := moves rfl
    have : a ≠ 0 := fun flat => differ (by rw [line, line, flat]; grind only)
    exact ⟨_, handsOn_residual.2 ⟨_, (mix.mono fun _ => List.mem_append_left _).mix a⁻¹
      (old.mono fun _ => List.mem_append_right _), rfl⟩,
      ((Affine.source List.mem_cons_self).scale a b).congr fun x => by rw [line]; grind only⟩
  all_goals
    cases hands
    exact ⟨_, rfl, (mix.mono (by grind only [List.mem_append])).mix 1
      (output.mono (by grind only [List.mem_append]))⟩

/-! ## The teeth -/

/-- `f`, plus `n` copies of `t`. Copy `j` is moved by `j * s` and has the weight `r ^ j`. -/
def teeth (f t : K → K) (r s : Rat) : Nat → K → K
  | 0 => f
  | n + 1 => fun x => ofRat (r ^ n) * t (x + ofRat (-(n * s))) + teeth f t r s n x

def Program.teeth (p q : Program) (r s : Rat) : Nat → Program
  | 0 => p
  | n + 1 => (q.shift (-(n * s))).mix (r ^ n) (p.teeth q r s n)

variable {r s : Rat} {cut : K}

theorem Program.Runs.teeth {p q : Program} (hp : p.Runs f) (hq : q.Runs t) (r s : Rat) :
    ∀ n, (p.teeth q r s n).Runs (Depthsep.teeth f t r s n)
  | 0 => hp
  | n + 1 => (hq.shift _).mix _ (hp.teeth hq r s n)

theorem computes_teeth (start : Computes ⟨kind, σ, [⟨w, chain⟩]⟩ f)
    (tooth : Computes ⟨kind.tooth, σ, [⟨v, chain⟩]⟩ t) (whole : w % chain = 0 ∧ v % chain = 0)
    (moves : kind = .residual → ∃ x y, f x ≠ f y) (n : Nat) :
    Computes ⟨kind, σ, [⟨w + n * v, chain⟩]⟩ (teeth f t r s n) := by
  suffices ∃ g, Spans kind σ chain (n * v) g ∧ ∀ x, teeth f t r s n x = 1 * g x + f x from
    let ⟨_, spans, same⟩ := this
    (start.beside spans whole.1 moves).congr same
  induction n with
  | zero => exact ⟨_, ⟨[], .nil, by simp, .bias 0⟩, fun x => by simp only [teeth]; grind only⟩
  | succ n ih =>
    obtain ⟨g, spans, same⟩ := ih
    rw [Nat.succ_mul]
    refine ⟨_, spans.add (ofRat (r ^ n)) (tooth.shift 1 (ofRat (-(n * s)))).spans
      (by rw [Nat.mul_mod, whole.2]; simp), fun x => ?_⟩
    simp only [teeth, same, Lean.Grind.Semiring.one_mul, Lean.Grind.Semiring.add_assoc]

/-- Further teeth change nothing left of where they start. -/
theorem teeth_same (level : ∀ x, x ≤ cut → t x = 0) (forward : (0 : K) ≤ ofRat s) (m n : Nat) {x : K}
    (left : x ≤ cut + m * ofRat s) : teeth f t r s (m + n) x = teeth f t r s m x := by
  induction n with
  | zero => rfl
  | succ n ih =>
    have := mul_nonneg (cast_nonneg n) forward
    show _ * t _ + teeth f t r s (m + n) x = _
    rw [ih, level _ (by
      simp only [ofRat_neg, ofRat_mul, ofRat_natCast]; rw [Nat.add_eq, cast_add]; clear ih level; grind only)]
    grind only

/-- If two teeth leave the start as it was, moved along and scaled, they do so with all the rest. -/
theorem teeth_moved {x : K} (again : teeth f t r s 2 (x + 2 * ofRat s) = ofRat (r ^ 2) * f x)
    (n : Nat) : teeth f t r s (n + 2) (x + 2 * ofRat s) = ofRat (r ^ 2) * teeth f t r s n x := by
  induction n with
  | zero => exact again
  | succ n ih =>
    have place : x + 2 * ofRat s + ofRat (-((n + 2 : Nat) * s)) = x + ofRat (-(n * s)) := by
      simp only [ofRat_neg, ofRat_mul, ofRat_natCast, cast_succ]; clear ih again; grind only
    rw [teeth, teeth.eq_2 _ _ _ _ n]
    dsimp only
    rw [ih, place, Lean.Grind.Semiring.pow_add r n 2, ofRat_mul]
    generalize r ^ n = a, r ^ 2 = b
    clear ih again place
    grind only

/-! ## Steps, moved along and scaled -/

namespace Measure
variable {m : Measure} {c d a b : K} {n : Nat}

theorem Step.move {u v : K} (step : m.Step f u v) (lt : u < v) (positive : 0 < c)
    (unit : m = .laps → c = 1) (same : ∀ x, u ≤ x → x ≤ v → g (x + d) = c * f x) :
    m.Step g (u + d) (v + d) := by
  have bend (affine : AffineOn g (u + d) (v + d)) : AffineOn f u v := by
    obtain ⟨a, b, line⟩ := affine
    obtain ⟨e, _, inverse⟩ := exists_inverse positive
    refine ⟨e * a, e * (a * d + b), fun x l r => ?_⟩
    have := (same x l r).symm.trans (line _ (by grind only) (by grind only))
    clear same line
    grind only
  have hu := same u (Std.le_refl _) (Std.le_of_lt lt)
  have hv := same v (Std.le_of_lt lt) (Std.le_refl _)
  cases m
  · exact mt bend step
  · exact mt bend step
  · have := mul_pos (mul_pos positive positive) (b := -(f u * f v)) (by unfold Step at step; grind only)
    show _ < _
    rw [hu, hv]
    clear bend same hu hv
    grind only
  · obtain ⟨long, ⟨a, b, line⟩, flips⟩ := step
    cases unit rfl
    refine ⟨by grind only, ⟨a, b - a * d, fun x _ _ => ?_⟩, by rw [hu, hv]; grind only⟩
    have := same (x - d) (by grind only) (by grind only)
    rw [line _ (by grind only) (by grind only), show x - d + d = x by grind only] at this
    clear same line bend
    grind only

theorem steps_move (steps : Steps (fun u v => m.Step f u v) n a b) (positive : 0 < c)
    (unit : m = .laps → c = 1) (same : ∀ x, a ≤ x → x ≤ b → g (x + d) = c * f x) :
    Steps (fun u v => m.Step g u v) n (a + d) (b + d) :=
  steps.map (· + d) fun _ _ l lt r step => ⟨by grind only,
    step.move lt positive unit fun x left right => same x (Std.le_trans l left) (Std.le_trans right r)⟩

theorem steps_congr (steps : Steps (fun u v => m.Step f u v) n a b)
    (same : ∀ x, x ≤ b → g x = f x) : Steps (fun u v => m.Step g u v) n a b := by
  simpa only [Lean.Grind.Semiring.add_zero] using steps_move (c := 1) (d := 0) (g := g) steps
    (by grind only) (fun _ => rfl) fun x _ r => by
      rw [Lean.Grind.Semiring.add_zero, Lean.Grind.Semiring.one_mul, same x r]

theorem First.congr (first : m.First f a) (same : ∀ x, x ≤ a → g x = f x) : m.First g a := by
  cases m
  case sloped =>
    exact first.imp fun x h => ⟨h.1, by rw [same x (Std.le_of_lt h.1), same a (Std.le_refl _)]; exact h.2⟩
  case laps => exact ⟨first.1, fun x left => (same x (first.1 ▸ left)).trans (first.2 x left)⟩
  all_goals trivial

theorem Last.move (last : m.Last f b) (positive : 0 < c) (same : ∀ x, b ≤ x → g (x + d) = c * f x) :
    m.Last g (b + d) := by
  cases m
  case sloped =>
    obtain ⟨x, lt, differ⟩ := last
    refine ⟨x + d, by grind only, ?_⟩
    rw [same x (Std.le_of_lt lt), same b (Std.le_refl _)]
    have : c ≠ 0 := by grind only
    clear same
    grind only
  all_goals trivial

/-- From `a` on, `f` makes its last `n` steps. -/
def Ends (m : Measure) (f : K → K) (a : K) (n : Nat) : Prop :=
  ∃ b, Steps (fun u v => m.Step f u v) n a b ∧ m.Last f b

def ends (m : Measure) (P : Polyline) (a : Rat) (points : List Rat) (n : Nat) : Bool :=
  m.walks (P.after a) a points ∧ m.isLast P (points.getLastD a) ∧ points.length = n

theorem ends_of {P : Polyline} {a : Rat} {points : List Rat} (fits : P.Fits f none)
    (check : m.ends P a points n) : m.Ends f (ofRat a) n :=
  let ⟨walks, last, count⟩ := of_decide_eq_true check
  ⟨_, count ▸ steps_of (fits.after from_none) walks, last_of fits last⟩

/-- Two more teeth insert the steps of one `period`, at the point `splice`. -/
theorem teeth_has {splice : K} {before gain after : Nat} (level : ∀ x, x ≤ cut → t x = 0)
    (forward : (0 : K) ≤ ofRat s) (positive : (0 : K) < ofRat (r ^ 2))
    (unit : m = .laps → (ofRat (r ^ 2) : K) = 1)
    (again : ∀ x, cut ≤ x → teeth f t r s 2 (x + 2 * ofRat s) = ofRat (r ^ 2) * f x)
    (left : cut ≤ splice) (right : splice ≤ cut + 2 * ofRat s) (first : m.First (teeth f t r s 4) a)
    (head : Steps (fun u v => m.Step (teeth f t r s 4) u v) before a splice)
    (period : Steps (fun u v => m.Step (teeth f t r s 4) u v) (2 * gain) splice (splice + 2 * ofRat s))
    (two : m.Ends (teeth f t r s 2) splice after) (three : m.Ends (teeth f t r s 3) splice (after + gain))
    (n : Nat) : m.Has (teeth f t r s (n + 2)) (before + (after + n * gain)) := by
  have early (n) (x) (h : x ≤ splice) : teeth f t r s (2 + n) x = teeth f t r s 2 x :=
    teeth_same level forward 2 n (by rw [cast_succ, cast_one]; grind only)
  have same (x) (h : x ≤ splice) : teeth f t r s (n + 2) x = teeth f t r s 4 x := by
    rw [Nat.add_comm, early n x h, early 2 x h]
  suffices m.Ends (teeth f t r s (n + 2)) splice (after + n * gain) from
    let ⟨b, steps, last⟩ := this
    ⟨a, b, first.congr fun x h => same x (Std.le_trans h head.le),
      (steps_congr head same).append steps, last⟩
  clear same early
  induction n using Nat.strongRecOn with | _ n ih => ?_
  match n with
  | 0 => simpa using two
  | 1 => simpa using three
  | n + 2 =>
    obtain ⟨b, steps, last⟩ := ih n (by omega)
    have moved (x) (h : splice ≤ x) := teeth_moved (again x (Std.le_trans left h)) (n + 2)
    rw [show after + (n + 2) * gain = 2 * gain + (after + n * gain) by rw [Nat.add_mul]; omega]
    refine ⟨_, (steps_congr period fun x h => ?_).append
      (steps_move steps positive unit fun x l _ => moved x l),
      last.move positive fun x l => moved x (Std.le_trans steps.le l)⟩
    rw [show n + 2 + 2 = 4 + n by omega]
    exact teeth_same level forward 4 n (by
      simp only [cast_succ, cast_zero]; clear moved again ih level; grind only)

end Measure

/-- What a certificate gives, and points between which the first few sums make their steps. -/
structure Teeth where
  start : Weights
  tooth : Weights
  (cut shift ratio : Rat)
  (bare gain : Nat)
  (none one head period two three : List Rat)
  /-- Two points at which the start differs. -/
  moves : Rat × Rat

variable (T : Teeth) (m : Measure)

/-- The tooth is zero up to the cut, and two teeth leave the start as it was, but moved and scaled. -/
def Teeth.repeats (sum : Nat → Program) (tooth : Program) : Bool :=
  let gap := (sum 0).mix (-T.ratio ^ 2) ((sum 2).shift (T.shift + T.shift))
  tooth.polyline.isLine (.const 0) .none T.cut ∧ gap.polyline.isLine (.const 0) T.cut .none

def Teeth.splice : Rat := T.head.tail.getLastD (T.head.headD 0)

def Teeth.inOrder : Bool := 0 ≤ T.shift ∧ 0 < T.ratio ^ 2 ∧ (m = .laps → T.ratio ^ 2 = 1) ∧
  T.cut ≤ T.splice ∧ T.splice ≤ T.cut + (T.shift + T.shift)

/-- With four teeth there are steps up to the splice, and then through one period. -/
def Teeth.begins (four : Polyline) : Bool :=
  let a := T.head.headD 0
  (m.isFirst four a ∧ m.walks (four.after a) a T.head.tail) ∧
    m.walks (four.after T.splice) T.splice T.period ∧ T.period.length = 2 * T.gain ∧
    T.period.getLastD T.splice = T.splice + (T.shift + T.shift)

def Teeth.counts (sum : Nat → Program) : Bool :=
  m.shows (sum 0).polyline (T.none.headD 0) T.none.tail T.bare ∧
    m.shows (sum 1).polyline (T.one.headD 0) T.one.tail (T.bare + T.gain) ∧
    m.ends (sum 2).polyline T.splice T.two T.two.length ∧
    m.ends (sum 3).polyline T.splice T.three (T.two.length + T.gain) ∧
    T.head.tail.length + T.two.length = T.bare + 2 * T.gain

def Teeth.check (kind : Kind) (σ : Activation) (w v chain : Nat) : Bool :=
  let A : Architecture := ⟨kind, σ, [⟨w, chain⟩]⟩
  let B : Architecture := ⟨kind.tooth, σ, [⟨v, chain⟩]⟩
  let sum := (T.start.program A).teeth (T.tooth.program B) T.ratio T.shift
  (T.start.fit A ∧ T.tooth.fit B ∧ (w % chain = 0 ∧ v % chain = 0) ∧
    (kind = .residual → (sum 0).polyline.value T.moves.1 ≠ (sum 0).polyline.value T.moves.2)) ∧
  T.repeats sum (T.tooth.program B) ∧ T.inOrder m ∧ T.begins m (sum 4).polyline ∧ T.counts m sum

/-- With `n` teeth, the layer makes `bare + n * gain` steps. -/
theorem periodic (K : Type) [OrderedField K] (m : Measure) (kind : Kind) (σ : Activation)
    (w v chain : Nat) (T : Teeth) (check : T.check m kind σ w v chain) (n : Nat) :
    m.Reached ⟨kind, σ, [⟨w + n * v, chain⟩]⟩ ((T.bare + n * T.gain : Nat) : K) := by
  obtain ⟨⟨fit, fit', whole, moves⟩, repeats, inOrder, begins, counts⟩ := of_decide_eq_true check
  obtain ⟨level, again⟩ := of_decide_eq_true repeats
  obtain ⟨forward, positive, unit, left, right⟩ := of_decide_eq_true inOrder
  obtain ⟨⟨first, head⟩, period, length, stop⟩ := of_decide_eq_true begins
  obtain ⟨none, one, two, three, count⟩ := of_decide_eq_true counts
  clear check repeats inOrder begins counts
  obtain ⟨f, start, runs⟩ := Weights.sound (K := K) fit
  obtain ⟨t, tooth, runs'⟩ := Weights.sound (K := K) fit'
  have sum := runs.teeth runs' T.ratio T.shift
  have twice : (ofRat (T.shift + T.shift) : K) = 2 * ofRat T.shift := by rw [ofRat_add]; grind only
  refine Measure.Has.reached ?_ (computes_teeth (r := T.ratio) (s := T.shift) start tooth whole
    (fun h => ⟨_, _, (sum 0).fits.differ (moves h)⟩) n)
  match n with
  | 0 => simpa using Measure.has_of (sum 0).fits none
  | 1 => simpa using Measure.has_of (sum 1).fits one
  | n + 2 =>
    have steps := Measure.steps_of ((sum 4).fits.after from_none) period
    rw [length, stop, ofRat_add, twice] at steps
    rw [show T.bare + (n + 2) * T.gain = T.head.tail.length + (T.two.length + n * T.gain) by
      rw [Nat.add_mul]; omega]
    refine Measure.teeth_has (cut := ofRat T.cut)
      (fun x h => by rw [runs'.fits.isLine level from_none (upTo_some.2 h), Line.at_const, ofRat_zero])
      (ofRat_nonneg.2 forward) (ofRat_zero (K := K) ▸ ofRat_lt.2 positive)
      (fun h => by rw [unit h, ofRat_one]) (fun x h => ?_) (ofRat_le.2 left)
      (by rw [← twice, ← ofRat_add]; exact ofRat_le.2 right) (Measure.first_of (sum 4).fits first)
      (Measure.steps_of ((sum 4).fits.after from_none) head) steps
      (Measure.ends_of (sum 2).fits two) (Measure.ends_of (sum 3).fits three) n
    have zero := ((sum 0).mix _ ((sum 2).shift _)).fits.isLine again (from_some.2 h) upTo_none
    rw [Line.at_const, ofRat_zero, ofRat_neg, twice, teeth] at zero
    generalize teeth f t _ _ 2 _ = y, (ofRat (T.ratio ^ 2) : K) = c at zero ⊢
    exact (by grind only : ∀ y c z : K, -c * z + y = 0 → y = c * z) _ _ _ zero

end
end Depthsep
