import Depthsep.Stacking
import Depthsep.Witnesses
/-! What a witness has so much of, checked by walking along its polyline. -/
namespace Depthsep
open Fractions
noncomputable section
variable {K : Type} [OrderedField K] {f : K → K} {A : Architecture} {n : Nat} {P Q : Polyline}

inductive Measure | pieces | sloped | crossings | laps
  deriving DecidableEq

namespace Measure

/-- Each measure counts steps of some kind, with a condition before the first and after the last. -/
def Step (f : K → K) (u v : K) : Measure → Prop
  | crossings => f u * f v < 0
  | laps => UnitLap f u v
  | _ => ¬AffineOn f u v

def First (f : K → K) (a : K) : Measure → Prop
  | sloped => ∃ x, x < a ∧ f x ≠ f a
  | laps => a = 0 ∧ ∀ x, x ≤ 0 → f x = maximum x (-1)
  | _ => True

def Last (f : K → K) (b : K) : Measure → Prop
  | sloped => ∃ x, b < x ∧ f x ≠ f b
  | _ => True

def Has (m : Measure) (f : K → K) (n : Nat) : Prop :=
  ∃ a b, m.First f a ∧ Steps (fun u v => m.Step f u v) n a b ∧ m.Last f b

def Reached (A : Architecture) (steps : K) : Measure → Prop
  | pieces => Attains A (steps + 1)
  | sloped => Sloped A (steps + 1)
  | crossings => Crossings A steps
  | laps => Sawtooth A steps

theorem Has.pieces (h : Measure.pieces.Has f n) : PiecesAtLeast f ((n : K) + 1) :=
  let ⟨_, _, _, steps, _⟩ := h
  Bends.pieces steps

theorem Has.reached {m : Measure} (h : m.Has f n) (computes : Computes A f) :
    m.Reached A (n : K) := by
  have ⟨a, b, first, steps, last⟩ := h
  cases m
  · exact ⟨f, computes, h.pieces⟩
  · exact ⟨f, n, computes, ⟨a, b, first, steps, last⟩, Std.le_refl _⟩
  · exact ⟨f, n, computes, ⟨a, b, steps⟩, Std.le_refl _⟩
  · exact ⟨f, n, computes, isSawtooth_of_laps first.2 (first.1 ▸ steps), Std.le_refl _⟩

/-- Whether there is a step from `u`, where `P` starts, to `v`, where the value is `y`. -/
def isStep (P : Polyline) (u v y : Rat) : Measure → Bool
  | crossings => P.line.value u * y < 0
  | laps => v = u + 1 ∧ P.stop.all (v ≤ ·) ∧ P.line.value u + y = 1
  | _ => P.line.value v ≠ y

theorem step_of {m : Measure} {u v y : Rat} (starts : Polyline.Starts f u P) (lt : u < v)
    (value : f (ofRat v) = ofRat y) (check : m.isStep P u v y) : m.Step f (ofRat u) (ofRat v) := by
  have lt := (ofRat_lt (K := K)).2 lt
  have bend (differ : P.line.value v ≠ y) : ¬AffineOn f (ofRat u) (ofRat v) := by
    rintro ⟨s, t, line⟩
    obtain ⟨x, l, r, near⟩ := starts.near lt
    have here := starts.value.trans (Line.at_ofRat _ _).symm
    obtain ⟨rfl, rfl⟩ := same_line l ((line _ (by grind only) (by grind only)).symm.trans here)
      ((line x (by grind only) r).symm.trans near)
    exact differ ((ofRat_inj (K := K)).1 (by
      rw [← value, line _ (by grind only) (by grind only), ← Line.at_ofRat]; rfl))
  cases m <;> replace check := of_decide_eq_true check
  · exact bend check
  · exact bend check
  · show _ < _
    rw [starts.value, value, ← ofRat_mul, ← ofRat_zero]
    exact ofRat_lt.2 check
  · obtain ⟨unit, long, flips⟩ := check
    refine ⟨by simp [unit], ⟨_, _, fun x l r => starts.fits.first (from_some.2 l) fun p hp => ?_⟩,
      by rw [starts.value, value, ← ofRat_add, flips, ofRat_one]⟩
    have := (ofRat_le (K := K) (a := v) (b := p)).2 (by simpa [hp] using long)
    grind only

/-- Whether there is a step from `u` to the first point, and from each point to the next. -/
def walks (m : Measure) (P : Polyline) (u : Rat) : List Rat → Bool
  | [] => true
  | v :: rest =>
    let Q := P.after v
    u < v && m.isStep P u v (Q.line.value v) && m.walks Q v rest

theorem steps_of {m : Measure} {u : Rat} {points : List Rat} (starts : Polyline.Starts f u P)
    (check : m.walks P u points) :
    Steps (fun u v => m.Step f u v) points.length (ofRat u) (ofRat (points.getLastD u)) := by
  induction points generalizing P u with
  | nil => rfl
  | cons v rest ih =>
    simp only [walks, Bool.and_eq_true, decide_eq_true_eq] at check
    obtain ⟨⟨lt, step⟩, later⟩ := check
    have next := starts.fits.after (u := v) (from_some.2 (ofRat_le.2 (Rat.le_of_lt lt)))
    rw [List.getLastD_cons]
    exact ⟨_, ofRat_lt.2 lt, step_of starts lt next.value step, ih next later⟩

end Measure

def Polyline.value (P : Polyline) (x : Rat) : Rat := (P.after x).line.value x

theorem Polyline.Fits.differ (h : P.Fits f none) {x y : Rat} (check : P.value x ≠ P.value y) :
    f (ofRat x) ≠ f (ofRat y) := by
  rw [(h.after from_none).value, (h.after from_none).value]
  exact mt ofRat_inj.1 check

namespace Measure

def isFirst (P : Polyline) (a : Rat) : Measure → Bool
  | sloped => P.value (a - 1) ≠ P.value a
  | laps => a = 0 ∧ P.isLine (.const (-1)) none (some (-1)) ∧ P.isLine ⟨1, 0⟩ (some (-1)) (some 0)
  | _ => true

def isLast (P : Polyline) (b : Rat) : Measure → Bool
  | sloped => P.value (b + 1) ≠ P.value b
  | _ => true

theorem first_of {m : Measure} {a : Rat} (fits : P.Fits f none) (check : m.isFirst P a) :
    m.First f (ofRat a) := by
  cases m
  case sloped => exact ⟨_, ofRat_lt.2 (by grind only), fits.differ (of_decide_eq_true check)⟩
  case laps =>
    obtain ⟨rfl, level, rising⟩ := of_decide_eq_true check
    refine ⟨ofRat_zero, fun x left => ?_⟩
    unfold maximum
    split
    · rw [fits.isLine level from_none (by simpa), Line.at_const]; simp
    · rw [fits.isLine rising (by simp; grind only) (by simpa)]; simp [Line.at]; grind only
  all_goals trivial

theorem last_of {m : Measure} {b : Rat} (fits : P.Fits f none) (check : m.isLast P b) :
    m.Last f (ofRat b) := by
  cases m
  case sloped => exact ⟨_, ofRat_lt.2 (by grind only), fits.differ (of_decide_eq_true check)⟩
  all_goals trivial

def shows (m : Measure) (P : Polyline) (a : Rat) (points : List Rat) (n : Nat) : Bool :=
  m.isFirst P a ∧ m.walks (P.after a) a points ∧ m.isLast P (points.getLastD a) ∧ points.length = n

theorem has_of {m : Measure} {a : Rat} {points : List Rat} (fits : P.Fits f none)
    (check : m.shows P a points n) : m.Has f n :=
  let ⟨first, walks, last, count⟩ := of_decide_eq_true check
  ⟨_, _, first_of fits first, count ▸ steps_of (fits.after from_none) walks, last_of fits last⟩

end Measure

variable (K)

/-- A network with these weights makes `n` steps, from `a` along the points. -/
theorem witness (m : Measure) (A : Architecture) (W : Weights) (a : Rat) (points : List Rat)
    (n : Nat) (check : W.fit A ∧ m.shows (W.program A).polyline a points n) : m.Reached A (n : K) :=
  let ⟨_, computes, runs⟩ := Weights.sound (K := K) check.1
  (Measure.has_of runs.fits check.2).reached computes

theorem witness_pieces (A : Architecture) (W : Weights) (n : Nat)
    (check : W.fit A ∧ (W.program A).polyline.hasPieces n) : Attains A (n : K) :=
  (Weights.sound check.1).imp fun _ => And.imp_right fun runs => runs.fits.needs check.2

theorem computes_nodes (A : Architecture) (nodes : List Node) (W : Weights)
    (check : W.fit A ∧ (nodeProgram nodes).polyline = (W.program A).polyline) :
    Computes A fun x : K => evaluate nodes [x] :=
  let ⟨_, computes, runs⟩ := Weights.sound (K := K) check.1
  computes.congr fun _ => (nodeProgram_runs nodes).fits.unique (check.2 ▸ runs.fits) from_none

theorem computes_nodes_on (A : Architecture) (D : K → Prop) (nodes : List Node) (W : Weights)
    (lo hi : Option Rat) (check : W.fit A ∧ (W.program A).agrees (nodeProgram nodes) lo hi)
    (inside : ∀ x, D x → From lo x ∧ UpTo hi x) : ComputesOn A D fun x : K => evaluate nodes [x] :=
  (Weights.sound check.1).imp fun _ => And.imp_right fun runs x h =>
    runs.agrees (nodeProgram_runs nodes) check.2 (inside x h).1 (inside x h).2

theorem nodes_need (nodes : List Node) (n : Nat) (check : (nodeProgram nodes).polyline.hasPieces n) :
    PiecesAtLeast (fun x : K => evaluate nodes [x]) (n : K) := (nodeProgram_runs nodes).fits.needs check

theorem builds (A : Architecture) (nodes : List Node) (W : Weights) (n : Nat) (p : K)
    (check : (W.fit A ∧ (nodeProgram nodes).polyline = (W.program A).polyline) ∧
      (nodeProgram nodes).polyline.hasPieces n) (enough : p ≤ (n : K)) : Builds A nodes p :=
  ⟨computes_nodes K A nodes W check.1, (nodes_need K nodes n check.2).mono enough⟩

variable {K} in
theorem Builds.le {A : Architecture} {nodes : List Node} {p : K} (h : Builds A nodes p) (n : Nat)
    (check : (nodeProgram nodes).polyline.breaks.length + 1 = n) : p ≤ (n : K) :=
  h.2.le (check ▸ (nodeProgram_runs nodes).fits.pieces)

end
end Depthsep
