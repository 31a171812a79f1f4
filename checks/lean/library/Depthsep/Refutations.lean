import Depthsep.Terms
/-! A checker of refutations: cases on comparisons, each ending in a false fact or in 0 < 0. -/
namespace Depthsep.Reflection
open Lean.Grind
noncomputable section
variable {K : Type} [OrderedField K] (V : Values K)

inductive Relation | le | lt | eq

inductive Test
  | natural (r : Relation) (a b : Natural) | integer (r : Relation) (a b : Integer)
  | term (r : Relation) (a b : Term)

inductive Formula
  | test (i : Nat) | true | false | not (a : Formula) | and (a b : Formula) | or (a b : Formula)
  | implies (a b : Formula)

def Relation.Holds {α : Type} [LE α] [LT α] (r : Relation) (a b : α) : Prop :=
  r.rec (a ≤ b) (a < b) (a = b)

def Test.Holds (t : Test) : Prop :=
  t.rec (fun r a b => r.Holds (a.value V) (b.value V)) (fun r a b => r.Holds (a.value V) (b.value V))
    fun r a b => r.Holds (a.value V) (b.value V)

def testAt (tests : List Test) (i : Nat) : Test := nth (.term .eq (.number 0) (.number 0)) tests i

def Formula.Holds (tests : List Test) (f : Formula) : Prop :=
  f.rec (fun i => (testAt tests i).Holds V) True False (fun _ a => ¬a) (fun _ _ a b => a ∧ b)
    (fun _ _ a b => a ∨ b) fun _ _ a b => a → b

/-! ## What is chosen: bit `2 i` says that test `i` fails, and the next that it holds -/

def bit (i : Nat) (side : Bool) : Nat := Nat.shiftLeft 1 (side.rec (Nat.mul 2 i) (Nat.mul 2 i).succ)

def has (chosen part : Nat) : Bool := Nat.beq (Nat.land chosen part) part

def Chosen (tests : List Test) (chosen : Nat) : Prop :=
  ∀ i (side : Bool), chosen.testBit (2 * i + side.toNat) → ((testAt tests i).Holds V ↔ side)

/-- Whether the choice alone gives the formula this truth value. -/
def Formula.is (chosen : Nat) (f : Formula) : Bool → Bool :=
  f.rec (fun i side => has chosen (bit i side)) (·) Bool.not' (fun _ a side => a side.not')
    (fun _ _ a b side => side.rec ((a .false).or' (b .false)) ((a .true).and' (b .true)))
    (fun _ _ a b side => side.rec ((a .false).and' (b .false)) ((a .true).or' (b .true)))
    fun _ _ a b side => side.rec ((b .false).and' (a .true)) ((b .true).or' (a .false))

variable {V} {tests : List Test} {chosen : Nat}

theorem testBit_bit (i n : Nat) (side : Bool) : (bit i side).testBit n ↔ 2 * i + side.toNat = n := by
  have : bit i side = 2 ^ (2 * i + side.toNat) := by cases side <;> exact Nat.one_shiftLeft _
  simp [this, Nat.testBit_two_pow]

theorem Chosen.part (h : Chosen V tests chosen) {part : Nat} (within : has chosen part) :
    Chosen V tests part := fun i side set => by
  rw [← show chosen &&& part = part from Nat.eq_of_beq_eq_true within, Nat.testBit_and] at set
  exact h i side (Bool.and_eq_true_iff.1 set).1

theorem Chosen.test (h : Chosen V tests chosen) {i : Nat} {side : Bool}
    (within : has chosen (bit i side)) : (testAt tests i).Holds V ↔ side :=
  h.part within i side ((testBit_bit ..).2 rfl)

theorem Chosen.also (h : Chosen V tests chosen) {i : Nat} {side : Bool}
    (new : (testAt tests i).Holds V ↔ side) : Chosen V tests (Nat.lor chosen (bit i side)) := by
  intro j other set
  rw [Nat.lor_eq, Nat.testBit_or, Bool.or_eq_true, testBit_bit] at set
  refine set.elim (h j other) fun same => ?_
  obtain ⟨rfl, rfl⟩ : i = j ∧ side = other := by cases side <;> cases other <;> simp at same ⊢ <;> omega
  exact new

theorem Chosen.formula (h : Chosen V tests chosen) (f : Formula) :
    ∀ side, f.is chosen side → (f.Holds V tests ↔ side) := by
  unfold Formula.is Formula.Holds
  induction f with
  | test i => exact fun _ => h.test
  | _ => intro side; cases side <;> simp only [Bool.forall_bool, Bool.not'_eq_not, Bool.and'_eq_and,
      Bool.or'_eq_or, Bool.not_true, Bool.not_false] at * <;> grind only

/-! ## Terms whose sign is known -/

inductive Sign | unknown | zero | nonneg | positive

def Sign.Holds (s : Sign) (x : K) : Prop := s.rec True (x = 0) (0 ≤ x) (0 < x)

def Sign.add (s t : Sign) : Sign :=
  s.rec .unknown t (t.rec .unknown .nonneg .nonneg .positive) (t.rec .unknown .positive .positive .positive)

def Sign.mul (s t : Sign) : Sign :=
  s.rec (t.rec .unknown .zero .unknown .unknown) .zero (t.rec .unknown .zero .nonneg .nonneg) t

theorem Sign.Holds.add {s t : Sign} {x y : K} (h : s.Holds x) (g : t.Holds y) :
    (s.add t).Holds (x + y) := by
  cases s <;> cases t <;> simp only [Sign.Holds, Sign.add] at * <;> grind only

theorem Sign.Holds.mul {s t : Sign} {x y : K} (h : s.Holds x) (g : t.Holds y) :
    (s.mul t).Holds (x * y) := by
  cases s <;> cases t <;> simp only [Sign.Holds, Sign.mul] at * <;>
    simp only [*, Semiring.zero_mul, Semiring.mul_zero, mul_pos, mul_nonneg, Std.le_of_lt]

structure Signed where
  term : Term
  sign : Sign

def Signed.Holds (V : Values K) (s : Signed) : Prop := s.sign.Holds (s.term.value V)

def Signed.nothing : Signed := ⟨.number 0, .unknown⟩

/-- The relation, the sides in the field, and whether they are whole numbers. -/
def Test.opened {α : Type} (t : Test) (next : Relation → Term → Term → Bool → α) : α :=
  t.rec (fun r a b => next r (.natural a) (.natural b) true)
    (fun r a b => next r (.integer a) (.integer b) true) fun r a b => next r a b false

def below (whole : Bool) (a b : Term) : Signed :=
  whole.rec ⟨.sub b a, .positive⟩ ⟨.sub (.sub b a) (.number 1), .nonneg⟩

def Test.signed (t : Test) (side : Bool) : Signed := t.opened fun r a b whole =>
  side.rec (r.rec (below whole b a) ⟨.sub a b, .nonneg⟩ .nothing)
    (r.rec ⟨.sub b a, .nonneg⟩ (below whole a b) ⟨.sub b a, .zero⟩)

/-- If the test is an equation that fails, one of these two holds. -/
def Test.apart (t : Test) (up : Bool) : Signed := t.opened fun r a b whole =>
  r.rec .nothing .nothing (up.rec (below whole b a) (below whole a b))

theorem whole_order (a b : Int) :
    (a = b → (a : K) = b) ∧ (a < b → (a : K) + 1 ≤ b) ∧ (b < a → (b : K) + 1 ≤ a) := by
  have up (a b : Int) (h : a < b) : (a : K) + 1 ≤ b := by
    have := OrderedRing.nonneg_intCast_of_nonneg (R := K) (b - a - 1) (by omega)
    rw [Ring.intCast_sub, Ring.intCast_sub, Ring.intCast_one] at this
    grind only
  exact ⟨congrArg _, up a b, up b a⟩

theorem Test.in_field (t : Test) : ∃ r a b whole, (∀ α (next : _ → _ → _ → _ → α),
    t.opened next = next r a b whole) ∧ (t.Holds V ↔ r.Holds (a.value V) (b.value V)) ∧
    (a.value V < b.value V → (below whole a b).Holds V) ∧
    (b.value V < a.value V → (below whole b a).Holds V) := by
  have whole (r : Relation) (a b : Int) : (r.Holds a b ↔ r.Holds (a : K) b) ∧
      ((a : K) < b → (0 : K) ≤ b - a - 1) ∧ ((b : K) < a → (0 : K) ≤ a - b - 1) := by
    have := whole_order (K := K) a b
    generalize (a : K) = x, (b : K) = y at *
    cases r <;> simp only [Relation.Holds] <;> grind only
  cases t <;> refine ⟨_, _, _, _, fun _ _ => rfl, ?_⟩
  case natural r a b =>
    have := whole r (a.value V : Nat) (b.value V : Nat)
    simp only [Ring.intCast_natCast] at this
    exact ⟨Iff.trans (by cases r <;> simp only [Test.Holds, Relation.Holds] <;> omega) this.1, this.2⟩
  case integer r a b => exact whole r (a.value V) (b.value V)
  case term r a b =>
    have gap (x y : K) (_ : x < y) : 0 < y - x := by grind only
    exact ⟨Iff.rfl, gap _ _, gap _ _⟩

theorem Test.signed_holds {t : Test} {side : Bool} (h : t.Holds V ↔ side) : (t.signed side).Holds V := by
  obtain ⟨r, a, b, whole, opens, same, up, down⟩ := t.in_field (V := V)
  have weak (a b : Term) (_ : a.value V ≤ b.value V) : 0 ≤ b.value V - a.value V := by grind only
  rw [Test.signed, opens]
  rw [same] at h
  cases side <;> cases r <;> simp only [Relation.Holds, Bool.false_eq_true, iff_false, iff_true] at h
  · exact down (Std.not_le.1 h)
  · exact weak b a (Std.not_lt.1 h)
  · trivial
  · exact weak a b h
  · exact up h
  · show b.value V - a.value V = 0; grind only

theorem Test.apart_holds {t : Test} (h : ¬t.Holds V) : (t.apart false).Holds V ∨ (t.apart true).Holds V := by
  obtain ⟨r, a, b, whole, opens, same, up, down⟩ := t.in_field (V := V)
  simp only [Test.apart, opens]
  cases r with
  | eq => exact Or.imp down up (by have : a.value V ≠ b.value V := mt same.2 h; grind only)
  | _ => exact .inl trivial

/-- Sums and products of what is chosen, of what is `assumed`, and of what is plain. -/
inductive Reason
  | holds (i : Nat) | fails (i : Nat) | assumed (i : Nat) | successor (n : Nat) | any (t : Term)
  | square (t : Term) | add (a b : Reason) | mul (a b : Reason)

def Reason.signed (tests : List Test) (chosen : Nat) (assumed : List Signed) (r : Reason) : Signed :=
  let known side i : Signed := (has chosen (bit i side)).rec .nothing ((testAt tests i).signed side)
  r.rec (known true) (known false) (nth .nothing assumed) (fun n => ⟨.number n.succ, .positive⟩)
    (⟨·, .unknown⟩) (fun t => ⟨.mul t t, .nonneg⟩) (fun _ _ a b => ⟨.add a.1 b.1, a.2.add b.2⟩)
    fun _ _ a b => ⟨.mul a.1 b.1, a.2.mul b.2⟩

theorem Chosen.reason (h : Chosen V tests chosen) {assumed : List Signed}
    (each : ∀ s ∈ assumed, s.Holds V) (r : Reason) : (r.signed tests chosen assumed).Holds V := by
  have known side i :
      Signed.Holds V ((has chosen (bit i side)).rec .nothing ((testAt tests i).signed side)) := by
    cases within : has chosen (bit i side)
    · trivial
    · exact Test.signed_holds (h.test within)
  induction r with
  | holds i => exact known true i
  | fails i => exact known false i
  | assumed i => exact nth_of (P := Signed.Holds V) (a := .nothing) trivial each i
  | successor n =>
    exact show (0 : K) < OfNat.ofNat (n + 1) from
      (Semiring.ofNat_eq_natCast (α := K) (n + 1)).symm ▸ cast_pos n.succ_pos
  | any t => trivial
  | square t =>
    show 0 ≤ t.value V * t.value V
    have := @mul_neg_iff K _ (t.value V) (t.value V)
    grind only
  | add _ _ a b => exact Sign.Holds.add a b
  | mul _ _ a b => exact Sign.Holds.mul a b

/-! ## Refutations -/

/-- One that recurs stands `within` the part of the choice that it needs, and is checked once. -/
inductive Refutation
  | fact (i : Nat) | sum (r : Reason) | cases (i : Nat) (holds fails : Refutation)
  | apart (i : Nat) (down up : Refutation) | within (part : Nat) (r : Refutation)

structure Problem where
  meanings : Meanings
  tests : List Test
  facts : List Formula
  goal : Formula
  refutation : Refutation

def Refutation.check (M : Meanings) (tests : List Test) (facts : List Formula) (r : Refutation) :
    Nat → List Signed → Bool :=
  r.rec (fun i chosen _ => (nth .true facts i).is chosen false)
    (fun r chosen assumed => (r.signed tests chosen assumed).2.rec false false false
      ((r.signed tests chosen assumed).1.vanishes M))
    (fun i _ _ holds fails chosen assumed => (holds (Nat.lor chosen (bit i true)) assumed).and'
      (fails (Nat.lor chosen (bit i false)) assumed))
    (fun i _ _ down up chosen assumed => (has chosen (bit i false)).and'
      ((down chosen ((testAt tests i).apart false :: assumed)).and'
        (up chosen ((testAt tests i).apart true :: assumed))))
    fun part _ r chosen _ => (has chosen part).and' (r part [])

theorem Refutation.sound {M : Meanings} {facts : List Formula} (mean : V.Mean M)
    (all : ∀ f ∈ facts, f.Holds V tests) (r : Refutation) {assumed : List Signed}
    (h : Chosen V tests chosen) (each : ∀ s ∈ assumed, s.Holds V)
    (checks : r.check M tests facts chosen assumed) : False := by
  have both {a b : Bool} (h : a.and' b) : a ∧ b := by simpa using h
  induction r generalizing chosen assumed with
  | fact i =>
    exact nomatch (h.formula _ false checks).1
      (nth_of (P := Formula.Holds V tests) (a := .true) trivial all i)
  | sum r =>
    have holds := h.reason each r
    simp only [Refutation.check] at checks
    generalize r.signed tests chosen assumed = s at holds checks
    obtain ⟨t, _ | _ | _ | _⟩ := s <;> try cases checks
    have : 0 < t.value V := holds
    have := Term.value_eq_zero mean (t := t) checks
    grind only
  | cases i _ _ holds fails =>
    by_cases test : (testAt tests i).Holds V
    · exact holds (h.also (by simpa)) each (both checks).1
    · exact fails (h.also (by simpa)) each (both checks).2
  | apart i _ _ down up =>
    obtain ⟨fails, rest⟩ := both checks
    obtain new | new := Test.apart_holds (V := V) (t := testAt tests i) (by simpa using h.test fails)
    · exact down h (List.forall_mem_cons.2 ⟨new, each⟩) (both rest).1
    · exact up h (List.forall_mem_cons.2 ⟨new, each⟩) (both rest).2
  | within part _ r => exact r (h.part (both checks).1) (by simp) (both checks).2

/-- Fact 0 is the denial of the goal. -/
def Problem.check (P : Problem) : Bool :=
  P.refutation.check P.meanings P.tests (.not P.goal :: P.facts) 0 []

def Problem.Holds (V : Values K) (P : Problem) : Prop :=
  P.facts.rec (P.goal.Holds V P.tests) fun f _ rest => f.Holds V P.tests → rest

theorem Problem.sound (V : Values K) (P : Problem) (mean : V.Mean P.meanings) (checks : P.check) :
    P.Holds V := by
  have follows (all : ∀ f ∈ P.facts, f.Holds V P.tests) : P.goal.Holds V P.tests :=
    Classical.byContradiction fun denied => P.refutation.sound (tests := P.tests) mean
      ((List.forall_mem_cons (a := Formula.not P.goal)).2 ⟨denied, all⟩) (by simp [Chosen]) (by simp) checks
  unfold Problem.Holds
  generalize P.facts = facts at follows
  induction facts with
  | nil => exact follows (by simp)
  | cons f facts ih => exact fun h => ih fun all => follows (List.forall_mem_cons.2 ⟨h, all⟩)

end
end Depthsep.Reflection
