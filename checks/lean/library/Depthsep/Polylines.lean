import Depthsep.Fractions
import Depthsep.Kinks
/-! Exact piecewise-linear functions over the rationals, which Lean's kernel can compute with. -/
namespace Depthsep
open Fractions
noncomputable section
variable {K : Type} [OrderedField K] {f g : K → K} {x : K}

structure Line where
  slope : Rat
  intercept : Rat
  deriving DecidableEq

def Line.value (l : Line) (x : Rat) : Rat := fused l.slope x l.intercept
def Line.at (l : Line) (x : K) : K := ofRat l.slope * x + ofRat l.intercept
def Line.mix (w : Rat) (l m : Line) : Line :=
  ⟨fused w l.slope m.slope, fused w l.intercept m.intercept⟩
def Line.const (c : Rat) : Line := ⟨0, c⟩

theorem Line.at_ofRat (l : Line) (x : Rat) : l.at (ofRat x : K) = ofRat (l.value x) := by
  simp [Line.at, value]

theorem Line.at_mix (w : Rat) (l m : Line) : (l.mix w m).at x = ofRat w * l.at x + m.at x := by
  simp only [Line.at, mix, fused_eq, ofRat_add, ofRat_mul]
  grind

theorem Line.at_const (c : Rat) : (const c).at x = ofRat c := by
  simp only [Line.at, const, ofRat_zero]
  grind

/-- A line, chosen by the signs of other lines. Only branches that occur are ever computed. -/
inductive Tree
  | leaf (line : Line)
  | branch (test : Line) (above below : Tree)

/-- Each leaf that `x` reaches has the value `y` there. Where a test is zero, it takes both ways. -/
def Tree.Gives (x y : K) : Tree → Prop
  | leaf line => y = line.at x
  | branch test above below => (0 ≤ test.at x → above.Gives x y) ∧ (test.at x ≤ 0 → below.Gives x y)

/-- Lines from left to right, each but the last with its right end. -/
inductive Polyline
  | last (line : Line)
  | cut (line : Line) (stop : Rat) (rest : Polyline)
  deriving DecidableEq

def From (lo : Option Rat) (x : K) : Prop := ∀ p, lo = some p → ofRat p ≤ x
def UpTo (hi : Option Rat) (x : K) : Prop := ∀ p, hi = some p → x ≤ ofRat p

@[simp] theorem from_some {p : Rat} : From (some p) x ↔ ofRat p ≤ x := by simp [From]
@[simp] theorem upTo_some {p : Rat} : UpTo (some p) x ↔ x ≤ ofRat p := by simp [UpTo]
@[simp] theorem from_none : From none x := by simp [From]
@[simp] theorem upTo_none : UpTo none x := by simp [UpTo]

namespace Polyline

/-- From `lo` on, `f` is this polyline. -/
def Fits (f : K → K) (lo : Option Rat) : Polyline → Prop
  | last line => ∀ x, From lo x → f x = line.at x
  | cut line stop rest => (∀ x, From lo x → x ≤ ofRat stop → f x = line.at x) ∧ rest.Fits f stop

def line : Polyline → Line
  | last line | cut line _ _ => line

def stop : Polyline → Option Rat
  | last _ => none
  | cut _ stop _ => stop

def breaks : Polyline → List Rat
  | last _ => []
  | cut _ stop rest => stop :: rest.breaks

variable {P : Polyline} {lo hi : Option Rat}

theorem Fits.first (h : P.Fits f lo) (l : From lo x) (r : UpTo P.stop x) : f x = P.line.at x := by
  cases P
  · exact h x l
  · exact h.1 x l (r _ rfl)

theorem Fits.mono {later : Option Rat} (h : P.Fits f lo) (sub : ∀ x : K, From later x → From lo x) :
    P.Fits f later := by
  cases P
  · exact fun x l => h x (sub x l)
  · exact ⟨fun x l => h.1 x (sub x l), h.2⟩

/-- Put a line in front. If it is the first line already, there is no new piece. -/
def push (l : Line) (p : Rat) (rest : Polyline) : Polyline :=
  if rest.line = l then rest else cut l p rest

theorem Fits.push {l : Line} {p : Rat} (h : P.Fits f p)
    (new : ∀ x, From lo x → x ≤ ofRat p → f x = l.at x) : (P.push l p).Fits f lo := by
  unfold Polyline.push
  split
  case isFalse => exact ⟨new, h⟩
  rename_i same
  subst same
  have (x) (l : From lo x) (r : UpTo P.stop x) : f x = P.line.at x := by
    by_cases left : x ≤ ofRat p
    · exact new x l left
    · exact h.first (from_some.2 (by grind)) r
  cases P
  · exact fun x l => this x l upTo_none
  · exact ⟨fun x l r => this x l (upTo_some.2 r), h.2⟩

theorem Fits.affineOn (h : P.Fits f lo) {u v : K} (l : From lo u)
    (free : ∀ p ∈ P.breaks, ofRat p ≤ u ∨ v ≤ ofRat p) : AffineOn f u v := by
  induction P generalizing lo with
  | last line => exact ⟨_, _, fun x _ _ => h x fun p hp => by have := l p hp; grind⟩
  | cut line stop rest ih =>
    rcases free stop List.mem_cons_self with later | here
    · exact ih h.2 (from_some.2 later) fun p hp => free p (List.mem_cons_of_mem _ hp)
    · exact ⟨_, _, fun x _ _ => h.1 x (fun p hp => by have := l p hp; grind) (by grind)⟩

theorem Fits.pieces (h : P.Fits f none) : PiecesAtMost f ((P.breaks.length + 1 : Nat) : K) :=
  ⟨P.breaks.map ofRat, fun _ _ free => h.affineOn from_none fun _ hp => free _ (List.mem_map_of_mem hp),
    by rw [List.length_map, cast_succ]; grind⟩

theorem Fits.unique (hf : P.Fits f lo) (hg : P.Fits g lo) (l : From lo x) : f x = g x := by
  induction P generalizing lo with
  | last line => exact (hf x l).trans (hg x l).symm
  | cut line stop rest ih =>
    rcases Std.le_total (a := x) (b := ofRat stop) with le | le
    · exact (hf.1 x l le).trans (hg.1 x l le).symm
    · exact ih hf.2 hg.2 (from_some.2 le)

/-- Whether the breakpoints rise from `lo` on, and the slope changes at each. -/
def isBent (lo : Option Rat) : Polyline → Bool
  | last _ => true
  | cut l p rest => lo.all (· < p) && l.slope != rest.line.slope && rest.isBent p

theorem Fits.kinks (h : P.Fits f lo) (check : P.isBent lo) : ∃ L : List K,
    L.length = P.breaks.length ∧ L.Nodup ∧ ∀ q ∈ L, (∀ p, lo = some p → ofRat p < q) ∧ Kink f q := by
  induction P generalizing lo with
  | last _ => exact ⟨[], rfl, by simp, by simp⟩
  | cut l p rest ih =>
    simp only [isBent, Bool.and_eq_true, bne_iff_ne, Option.all_eq_true, decide_eq_true_eq] at check
    obtain ⟨⟨rises, differ⟩, bent⟩ := check
    obtain ⟨L, length, distinct, kinks⟩ := ih h.2 bent
    have before (a) (ha : lo = some a) : (ofRat a : K) < ofRat p := ofRat_lt.2 (rises a ha)
    have beyond (b) (hb : rest.stop = some b) : (ofRat p : K) < ofRat b := by
      cases rest <;> cases hb
      exact ofRat_lt.2 (by simp [isBent] at bent; exact bent.1.1)
    refine ⟨ofRat p :: L, by simp [breaks, length],
      List.nodup_cons.2 ⟨fun mem => Std.lt_irrefl ((kinks _ mem).1 p rfl), distinct⟩,
      List.forall_mem_cons.2 ⟨⟨before, fun u v left right ⟨s, t, line⟩ => differ ?_⟩, fun q mem =>
        (kinks q mem).imp_left fun later a ha => Std.lt_trans (before a ha) (later p rfl)⟩⟩
    clear ih kinks rises bent
    obtain ⟨x, hx, lt, inside⟩ : ∃ x, u ≤ x ∧ x < ofRat p ∧ From lo x := by
      cases lo with
      | none => exact ⟨u, Std.le_refl _, left, from_none⟩
      | some a => have := before a rfl; exact ⟨maximum u (ofRat a), by rw [from_some]; grind only [maximum]⟩
    obtain ⟨y, hy, gt, within⟩ : ∃ y, y ≤ v ∧ ofRat p < y ∧ UpTo rest.stop y := by
      cases stops : rest.stop with
      | none => exact ⟨v, Std.le_refl _, right, upTo_none⟩
      | some b => have := beyond b stops; exact ⟨minimum v (ofRat b), by rw [upTo_some]; grind only [minimum]⟩
    have here := (line _ (Std.le_of_lt left) (Std.le_of_lt right)).symm
    have first := same_line lt
      ((line x hx (Std.le_of_lt (Std.lt_trans lt right))).symm.trans (h.1 x inside (Std.le_of_lt lt)))
      (here.trans (h.1 _ (fun a ha => Std.le_of_lt (before a ha)) (Std.le_refl _)))
    have second := same_line gt
      (here.trans (h.2.first (from_some.2 (Std.le_refl _)) fun b hb => Std.le_of_lt (beyond b hb)))
      ((line y (Std.le_of_lt (Std.lt_trans left gt)) hy).symm.trans
        (h.2.first (from_some.2 (Std.le_of_lt gt)) within))
    exact ofRat_inj.1 (first.1.symm.trans second.1)

/-- Whether the polyline has just `n` pieces, and needs them all. -/
def hasPieces (P : Polyline) (n : Nat) : Bool := P.isBent none ∧ P.breaks.length + 1 = n

theorem Fits.needs {n : Nat} (h : P.Fits f none) (check : P.hasPieces n) : PiecesAtLeast f (n : K) := by
  obtain ⟨bent, rfl⟩ := of_decide_eq_true check
  obtain ⟨L, length, differ, kinks⟩ := h.kinks bent
  rw [cast_succ, ← length]
  exact pieces_of_kinks differ fun q mem => (kinks q mem).2

/-- The part right of `u`. -/
def after (u : Rat) : Polyline → Polyline
  | last line => last line
  | cut line stop rest => if stop ≤ u then rest.after u else cut line stop rest

/-- The polyline is `f` from `u` on, and its first piece has some length there. -/
structure Starts (f : K → K) (u : Rat) (P : Polyline) : Prop where
  fits : P.Fits f u
  inside : ∀ p, P.stop = some p → u < p

theorem Fits.after (h : P.Fits f lo) {u : Rat} (l : From lo (ofRat u : K)) : Starts f u (P.after u) := by
  have here {P : Polyline} {lo} (h : P.Fits f lo) (l : From lo (ofRat u : K)) : P.Fits f u :=
    h.mono fun x hx p hp => by have := l p hp; have := from_some.1 hx; grind
  induction P generalizing lo with
  | last line => exact ⟨here h l, by simp [Polyline.after, stop]⟩
  | cut line p rest ih =>
    unfold Polyline.after
    split
    · exact ih h.2 (from_some.2 (ofRat_le.2 ‹_›))
    · exact ⟨here h l, by simp [stop]; grind⟩

theorem Starts.value {u : Rat} (h : Starts f u P) : f (ofRat u) = ofRat (P.line.value u) := by
  rw [← Line.at_ofRat]
  exact h.fits.first (from_some.2 (by grind)) fun p hp => ofRat_le.2 (by have := h.inside p hp; grind)

/-- There is a point right of `u`, and left of `v`, up to which the first line holds. -/
theorem Starts.near {u : Rat} (h : Starts f u P) {v : K} (lt : ofRat u < v) :
    ∃ x, ofRat u < x ∧ x ≤ v ∧ f x = P.line.at x := by
  cases stops : P.stop with
  | none => exact ⟨v, lt, by grind, h.fits.first (from_some.2 (by grind)) (stops ▸ upTo_none)⟩
  | some p =>
    have := (ofRat_lt (K := K)).2 (h.inside p stops)
    exact ⟨minimum v (ofRat p), by grind [minimum], by grind [minimum],
      h.fits.first (from_some.2 (by grind [minimum])) (stops ▸ upTo_some.2 (by grind [minimum]))⟩

/-- Whether the polyline is the line `l` from `lo` to `hi`. -/
def isLine (P : Polyline) (l : Line) (lo hi : Option Rat) : Bool :=
  let Q := match lo with | none => P | some u => P.after u
  Q.line = l && match Q.stop, hi with
    | none, _ => true
    | some p, some v => v ≤ p
    | some _, none => false

theorem Fits.isLine (h : P.Fits f none) {l : Line} (check : P.isLine l lo hi) (left : From lo x)
    (right : UpTo hi x) : f x = l.at x := by
  have fits : (match lo with | none => P | some u => P.after u).Fits f lo := by
    cases lo
    · exact h
    · exact (h.after from_none).fits
  simp only [Polyline.isLine, Bool.and_eq_true, decide_eq_true_eq] at check
  rw [← check.1]
  refine fits.first left fun p hp => ?_
  have ends := check.2
  rw [hp] at ends
  cases hi with
  | none => simp at ends
  | some v =>
    have := (ofRat_le (K := K) (a := v) (b := p)).2 (by simpa using ends)
    have := upTo_some.1 right
    grind

end Polyline

/-- The tree's pieces from `lo` to `hi`, in front of the `rest`. -/
def Tree.flatten : Tree → (lo hi : Option Rat) → (rest : Polyline) → Polyline
  | leaf line, _, none, _ => .last line
  | leaf line, _, some p, rest => rest.push line p
  | branch test above below, lo, hi, rest =>
    let split (left right : Option Rat → Option Rat → Polyline → Polyline) :=
      let z := -test.intercept / test.slope
      if lo.any (z ≤ ·) then right lo hi rest
      else if hi.any (· ≤ z) then left lo hi rest
      else left lo z (right z hi rest)
    if test.slope = 0 then
      if 0 ≤ test.intercept then above.flatten lo hi rest else below.flatten lo hi rest
    else if 0 ≤ test.slope then split below.flatten above.flatten
    else split above.flatten below.flatten

theorem Tree.fits (T : Tree) (lo hi : Option Rat) (rest : Polyline)
    (gives : ∀ x, From lo x → UpTo hi x → T.Gives x (f x))
    (later : ∀ p, hi = some p → rest.Fits f p) : (T.flatten lo hi rest).Fits f lo := by
  induction T generalizing lo hi rest with
  | leaf line =>
    cases hi with
    | none => exact fun x l => gives x l upTo_none
    | some p => exact (later p rfl).push fun x l r => gives x l (upTo_some.2 r)
  | branch test above below ihAbove ihBelow =>
    have sides (z : Rat) (left right : Tree)
        (ihLeft : ∀ lo hi rest, (∀ x, From lo x → UpTo hi x → left.Gives x (f x)) →
          (∀ p, hi = some p → rest.Fits f p) → (left.flatten lo hi rest).Fits f lo)
        (ihRight : ∀ lo hi rest, (∀ x, From lo x → UpTo hi x → right.Gives x (f x)) →
          (∀ p, hi = some p → rest.Fits f p) → (right.flatten lo hi rest).Fits f lo)
        (onLeft : ∀ x, From lo x → UpTo hi x → x ≤ ofRat z → left.Gives x (f x))
        (onRight : ∀ x, From lo x → UpTo hi x → ofRat z ≤ x → right.Gives x (f x)) :
        (if lo.any (z ≤ ·) then right.flatten lo hi rest
          else if hi.any (· ≤ z) then left.flatten lo hi rest
          else left.flatten lo z (right.flatten z hi rest)).Fits f lo := by
      clear gives ihAbove ihBelow
      split <;> rename_i notLeft <;>
        simp only [Option.any_eq_true, decide_eq_true_eq, ← ofRat_le (K := K)] at notLeft
      · obtain ⟨p, hp, _⟩ := notLeft
        exact ihRight _ _ _ (fun x l r => onRight x l r (by have := l p hp; grind)) later
      split <;> rename_i notRight <;>
        simp only [Option.any_eq_true, decide_eq_true_eq, ← ofRat_le (K := K)] at notRight
      · obtain ⟨p, hp, _⟩ := notRight
        exact ihLeft _ _ _ (fun x l r => onLeft x l r (by have := r p hp; grind)) later
      refine ihLeft _ _ _ (fun x l r => onLeft x l (fun p hp => ?_) (upTo_some.1 r)) ?_
      · have := upTo_some.1 r
        have : ¬(ofRat p : K) ≤ ofRat z := fun h => notRight ⟨p, hp, h⟩
        grind
      rintro _ ⟨⟩
      refine ihRight _ _ _ (fun x l r => onRight x (fun p hp => ?_) r (from_some.1 l)) later
      have := from_some.1 l
      have : ¬(ofRat z : K) ≤ ofRat p := fun h => notLeft ⟨p, hp, h⟩
      grind
    simp only [flatten]
    by_cases flat : test.slope = 0
    · have value (x : K) : test.at x = ofRat test.intercept := by
        rw [Line.at, flat, ofRat_zero]; grind
      rw [if_pos flat]
      split <;> rename_i sign <;> rw [← ofRat_nonneg (K := K)] at sign
      · exact ihAbove _ _ _ (fun x l r => (gives x l r).1 (value x ▸ sign)) later
      · exact ihBelow _ _ _ (fun x l r => (gives x l r).2 (by rw [value]; grind)) later
    have zero : test.intercept = -(test.slope * (-test.intercept / test.slope)) := by grind
    generalize -test.intercept / test.slope = z at zero
    have value (x : K) : test.at x = ofRat test.slope * (x - ofRat z) := by
      rw [Line.at, zero, ofRat_neg, ofRat_mul]; grind
    rw [if_neg flat]
    by_cases sign : 0 ≤ test.slope
    · rw [if_pos sign]
      rw [← ofRat_nonneg (K := K)] at sign
      exact sides z _ _ ihBelow ihAbove
        (fun x l r _ => (gives x l r).2 (by
          have := @mul_nonneg K _ _ (ofRat z - x) sign (by grind); rw [value]; grind only))
        fun x l r _ => (gives x l r).1 (value x ▸ mul_nonneg sign (by grind only))
    · rw [if_neg sign]
      rw [← ofRat_nonneg (K := K)] at sign
      replace sign : 0 ≤ -(ofRat test.slope : K) := by grind only
      exact sides z _ _ ihAbove ihBelow
        (fun x l r _ => (gives x l r).1 (by
          have := @mul_nonneg K _ _ (ofRat z - x) sign (by grind); rw [value]; grind only))
        fun x l r _ => (gives x l r).2 (by
          have := @mul_nonneg K _ _ (x - ofRat z) sign (by grind); rw [value]; grind only)

/-- A function as a computation: from a line for its argument to a line for its value, which it
hands on. -/
def Program := Line → (Line → Tree) → Tree

def Program.Runs (p : Program) (f : K → K) : Prop :=
  ∀ (x y : K) input next, (∀ l, l.at x = f (input.at x) → (next l).Gives x y) →
    (p input next).Gives x y

def Program.polyline (p : Program) : Polyline := (p ⟨1, 0⟩ .leaf).flatten none none (.last ⟨0, 0⟩)

theorem Program.Runs.fits {p : Program} (h : p.Runs f) : p.polyline.Fits f none :=
  Tree.fits _ _ _ _ (fun x _ _ => h x _ _ _ fun l same => by
    show _ = _
    rw [same, show Line.at ⟨1, 0⟩ x = x by simp only [Line.at, ofRat_one, ofRat_zero]; grind])
    (by simp)

def Program.mix (w : Rat) (p q : Program) : Program :=
  fun input next => p input fun l => q input fun m => next (l.mix w m)

theorem Program.Runs.mix {p q : Program} (w : Rat) (hp : p.Runs f) (hq : q.Runs g) :
    (p.mix w q).Runs fun x => ofRat w * f x + g x :=
  fun x y _ _ next => hp x y _ _ fun l hl => hq x y _ _ fun m hm =>
    next _ (by rw [Line.at_mix, hl, hm])

def Program.shift (s : Rat) (p : Program) : Program :=
  fun input => p ⟨input.slope, input.intercept + s⟩

theorem Program.Runs.shift {p : Program} (s : Rat) (hp : p.Runs f) :
    (p.shift s).Runs fun x => f (x + ofRat s) :=
  fun x y _ _ next => hp x y _ _ fun l hl => next l (hl.trans (congrArg f (by
    simp only [Line.at, ofRat_add]; grind)))

/-- Whether two programs agree from `lo` to `hi`. -/
def Program.agrees (p q : Program) (lo hi : Option Rat) : Bool :=
  (p.mix (-1) q).polyline.isLine (.const 0) lo hi

theorem Program.Runs.agrees {p q : Program} {lo hi : Option Rat} (hp : p.Runs f) (hq : q.Runs g)
    (check : p.agrees q lo hi) (left : From lo x) (right : UpTo hi x) : f x = g x := by
  have := (hp.mix (-1) hq).fits.isLine check left right
  simp only [Line.at_const, ofRat_neg, ofRat_one, ofRat_zero] at this
  grind

end
end Depthsep
