import Depthsep.Numbers
/-! Terms as data, and their normal forms. Recursors are written out, since the kernel runs these. -/
namespace Depthsep.Reflection
open Lean.Grind
open Lean.Grind.CommRing (Poly)
noncomputable section
variable {K α : Type} [OrderedField K]

def nth (otherwise : α) (L : List α) : Nat → α :=
  L.rec (fun _ => otherwise) fun a _ later n => n.rec a fun m _ => later m

theorem nth_of {P : α → Prop} {a : α} {L : List α} (none : P a) (each : ∀ b ∈ L, P b) (n : Nat) :
    P (nth a L n) := by
  induction L generalizing n with
  | nil => exact none
  | cons b L ih =>
    cases n with
    | zero => exact each b (by simp)
    | succ n => exact ih (fun c _ => each c (by simp [*])) n

theorem nth_map {β : Type} (f : α → β) (a : α) (L : List α) (n : Nat) :
    f (nth a L n) = nth (f a) (L.map f) n := by
  induction L generalizing n with
  | nil => rfl
  | cons b L ih => cases n with | zero => rfl | succ n => exact ih n

/-- Something that is not taken apart, with the member of the field that it counts as. -/
structure Leaf (f : α → K) where
  self : α
  value : K
  same : f self = value

def Leaf.plain {f : α → K} (a : α) : Leaf f := ⟨a, f a, rfl⟩

structure Values (K : Type) [OrderedField K] where
  atoms : List K
  naturals : List (Leaf fun n : Nat => (n : K))
  integers : List (Leaf fun n : Int => (n : K))
  aliases : List (Leaf fun a : K => a)
  divisors : List (Leaf fun a : K => a⁻¹)

inductive Meaning | zero | atom (i : Nat) | reciprocal (n : Nat)

/-- The value of each leaf. -/
structure Meanings where
  (naturals integers aliases divisors : List Meaning)

inductive Natural
  | leaf (i : Nat) | number (n : Nat) | add (a b : Natural) | mul (a b : Natural)
  | pow (a : Natural) (n : Nat)

inductive Integer
  | leaf (i : Nat) | number (n : Nat) | add (a b : Integer) | mul (a b : Integer)
  | pow (a : Integer) (n : Nat) | sub (a b : Integer) | neg (a : Integer) | natural (a : Natural)

inductive Term
  | leaf (i : Nat) | number (n : Nat) | add (a b : Term) | mul (a b : Term)
  | pow (a : Term) (n : Nat) | sub (a b : Term) | neg (a : Term) | natural (a : Natural)
  | integer (a : Integer) | atom (i : Nat) | over (a : Term) (n : Nat) | div (a : Term) (i : Nat)

def selfAt {f : α → K} (zero : α) (L : List (Leaf f)) (i : Nat) : α := (nth (.plain zero) L i).self

variable (V : Values K)

def Meaning.value (m : Meaning) : K := m.rec 0 (nth 0 V.atoms) fun n => (OfNat.ofNat n)⁻¹

def Natural.value (t : Natural) : Nat :=
  t.rec (selfAt 0 V.naturals) (·) (fun _ _ a b => a + b) (fun _ _ a b => a * b) fun _ n a => a ^ n

def Integer.value (t : Integer) : Int :=
  t.rec (selfAt 0 V.integers) (OfNat.ofNat ·) (fun _ _ a b => a + b) (fun _ _ a b => a * b)
    (fun _ n a => a ^ n) (fun _ _ a b => a - b) (fun _ a => -a) fun a => (a.value V : Nat)

def Term.value (t : Term) : K :=
  t.rec (selfAt 0 V.aliases) (OfNat.ofNat ·) (fun _ _ a b => a + b) (fun _ _ a b => a * b)
    (fun _ n a => a ^ n) (fun _ _ a b => a - b) (fun _ a => -a) (fun a => (a.value V : Nat))
    (fun a => (a.value V : Int)) (nth 0 V.atoms) (fun _ n a => a / OfNat.ofNat n)
    fun _ i a => a / selfAt 0 V.divisors i

def Values.ofLeaves : List (List K) :=
  [V.naturals.map (·.value), V.integers.map (·.value), V.aliases.map (·.value),
    V.divisors.map (·.value)]

def Values.Mean (M : Meanings) : Prop :=
  V.ofLeaves = [M.naturals, M.integers, M.aliases, M.divisors].map (·.map (Meaning.value V))

/-! ## Normal forms: a polynomial in the atoms, over a positive whole number -/

structure Form where
  top : Poly
  bottom : Nat

def product (p q : Poly) : Poly :=
  p.rec (q.mulConst_k ·) fun k m _ rest => (q.mulMon_k k m).combine_k rest

namespace Form

def number (n : Nat) : Form := ⟨.num (.ofNat n), 1⟩
def atom (i : Nat) : Form := ⟨.ofVar i, 1⟩
def reciprocal (n : Nat) : Form := n.rec (number 0) fun _ _ => ⟨.num 1, n⟩
def neg (a : Form) : Form := ⟨a.1.mulConst_k (.negSucc 0), a.2⟩
def mul (a b : Form) : Form := ⟨product a.1 b.1, Nat.mul a.2 b.2⟩
def pow (a : Form) (n : Nat) : Form := n.rec (number 1) fun _ p => p.mul a

def add (a b : Form) : Form :=
  (Nat.beq a.2 b.2).rec
    ⟨(a.1.mulConst_k (.ofNat b.2)).combine_k (b.1.mulConst_k (.ofNat a.2)), Nat.mul a.2 b.2⟩
    ⟨a.1.combine_k b.1, a.2⟩

def Is (ctx : Lean.RArray K) (a : Form) (x : K) : Prop := 0 < a.2 ∧ a.1.denote ctx = x * a.2

variable {ctx : Lean.RArray K} {a b : Form} {x y : K}

theorem is_number (n : Nat) : (number n).Is ctx n :=
  ⟨Nat.one_pos, (Ring.intCast_natCast n).trans (by rw [number, cast_one, Semiring.mul_one])⟩

theorem is_numeral (n : Nat) : (number n).Is ctx (OfNat.ofNat n) :=
  Semiring.ofNat_eq_natCast (α := K) n ▸ is_number n

theorem is_atom (i : Nat) : (atom i).Is ctx (ctx.get i) :=
  ⟨Nat.one_pos, (Poly.denote_ofVar ctx i).trans (by rw [atom, cast_one, Semiring.mul_one]; rfl)⟩

theorem is_reciprocal (n : Nat) : (reciprocal n).Is ctx (OfNat.ofNat n)⁻¹ := by
  cases n with
  | zero => exact (Field.inv_zero (α := K)).symm ▸ is_numeral 0
  | succ n =>
    refine ⟨n.succ_pos, Ring.intCast_one.trans ?_⟩
    have := cast_pos (K := K) n.succ_pos
    rw [Semiring.ofNat_eq_natCast (n + 1)]
    exact (Field.inv_mul_cancel (by grind only)).symm

theorem Is.neg (h : a.Is ctx x) : a.neg.Is ctx (-x) := by
  refine ⟨h.1, ?_⟩
  simp only [Form.neg, Poly.mulConst_k_eq_mulConst, Poly.denote_mulConst, h.2,
    show Int.negSucc 0 = -1 from rfl, Ring.intCast_neg, Ring.intCast_one]
  grind only

theorem denote_product (p q : Poly) : (product p q).denote ctx = p.denote ctx * q.denote ctx := by
  induction p with
  | num k => exact (congrArg _ (Poly.mulConst_k_eq_mulConst k q)).trans (Poly.denote_mulConst ..)
  | add k m p ih =>
    show ((q.mulMon_k k m).combine_k (product p q)).denote ctx = (k • _ + p.denote ctx) * _
    rw [Poly.combine_k_eq_combine, Poly.mulMon_k_eq_mulMon, Poly.denote_combine, Poly.denote_mulMon,
      ih, Ring.zsmul_eq_intCast_mul, Semiring.right_distrib]

theorem Is.mul (h : a.Is ctx x) (g : b.Is ctx y) : (a.mul b).Is ctx (x * y) := by
  refine ⟨Nat.mul_pos h.1 g.1, ?_⟩
  simp only [Form.mul, denote_product, h.2, g.2, Nat.mul_eq, cast_mul]
  grind only

theorem Is.pow (h : a.Is ctx x) : ∀ n, (a.pow n).Is ctx (x ^ n)
  | 0 => (Semiring.pow_zero x).symm ▸ is_numeral 1
  | n + 1 => (Semiring.pow_succ x n).symm ▸ (h.pow n).mul h

theorem Is.add (h : a.Is ctx x) (g : b.Is ctx y) : (a.add b).Is ctx (x + y) := by
  unfold Form.add
  cases same : Nat.beq a.2 b.2
  · refine ⟨Nat.mul_pos h.1 g.1, ?_⟩
    simp only [Poly.combine_k_eq_combine, Poly.mulConst_k_eq_mulConst, Poly.denote_combine,
      Poly.denote_mulConst, h.2, g.2, Nat.mul_eq, cast_mul, Int.ofNat_eq_natCast, Ring.intCast_natCast]
    grind only
  · refine ⟨h.1, ?_⟩
    simp only [Poly.combine_k_eq_combine, Poly.denote_combine, h.2, g.2, Nat.eq_of_beq_eq_true same,
      Semiring.right_distrib]

theorem Is.sub (h : a.Is ctx x) (g : b.Is ctx y) : (a.add b.neg).Is ctx (x - y) :=
  (Ring.sub_eq_add_neg x y).symm ▸ h.add g.neg

theorem Is.div (h : a.Is ctx x) (g : b.Is ctx y⁻¹) : (a.mul b).Is ctx (x / y) :=
  (Field.div_eq_mul_inv x y).symm ▸ h.mul g

end Form

variable (M : Meanings)

def formAt (L : List Meaning) (i : Nat) : Form := (nth .zero L i).rec (.number 0) .atom .reciprocal

def Natural.form (t : Natural) : Form :=
  t.rec (formAt M.naturals) .number (fun _ _ => .add) (fun _ _ => .mul) fun _ n a => a.pow n

def Integer.form (t : Integer) : Form :=
  t.rec (formAt M.integers) .number (fun _ _ => .add) (fun _ _ => .mul) (fun _ n a => a.pow n)
    (fun _ _ a b => a.add b.neg) (fun _ => .neg) (·.form M)

def Term.form (t : Term) : Form :=
  t.rec (formAt M.aliases) .number (fun _ _ => .add) (fun _ _ => .mul) (fun _ n a => a.pow n)
    (fun _ _ a b => a.add b.neg) (fun _ => .neg) (·.form M) (·.form M) .atom
    (fun _ n a => a.mul (.reciprocal n)) fun _ i a => a.mul (formAt M.divisors i)

variable {V M} {ctx : Lean.RArray K}

theorem exists_context (L : List K) : ∃ ctx : Lean.RArray K, ∀ i, ctx.get i = nth 0 L i := by
  suffices ∀ start, ∃ ctx : Lean.RArray K, ∀ i, ctx.get (start + i) = nth 0 L i by simpa using this 0
  induction L with
  | nil => exact fun _ => ⟨.leaf 0, fun _ => rfl⟩
  | cons a L ih =>
    intro start
    obtain ⟨rest, h⟩ := ih (start + 1)
    refine ⟨.branch (start + 1) (.leaf a) rest, fun i => ?_⟩
    rw [Lean.RArray.get_eq_getImpl, Lean.RArray.getImpl, ← Lean.RArray.get_eq_getImpl]
    cases i with
    | zero => exact if_pos (by omega)
    | succ i => exact (if_neg (by omega)).trans (Eq.trans (by congr 1; omega) (h i))

section
variable (atoms : ∀ i, ctx.get i = nth 0 V.atoms i)
include atoms

theorem is_formAt {f : α → K} {zero : α} {L : List (Leaf f)} {meanings : List Meaning}
    (none : f zero = 0) (mean : L.map (·.value) = meanings.map (Meaning.value V)) (i : Nat) :
    (formAt meanings i).Is ctx (f (selfAt zero L i)) := by
  have : f (selfAt zero L i) = (nth .zero meanings i).value V := by
    rw [selfAt, Leaf.same (f := f), nth_map (Leaf.value (f := f)), nth_map (Meaning.value V), mean]
    exact congrArg (nth · _ i) none
  rw [this, formAt]
  cases nth Meaning.zero meanings i with
  | zero => exact Form.is_numeral 0
  | atom j => exact show Form.Is ctx _ (nth 0 V.atoms j) from atoms j ▸ Form.is_atom j
  | reciprocal n => exact Form.is_reciprocal n

variable (mean : V.Mean M)
include mean

theorem Natural.is_form (t : Natural) : (t.form M).Is ctx (t.value V : Nat) := by
  induction t with
  | leaf i => exact is_formAt atoms cast_zero (List.cons.inj mean).1 i
  | number n => exact Form.is_number n
  | add a b h g => exact cast_add (K := K) _ _ ▸ h.add g
  | mul a b h g => exact cast_mul (K := K) _ _ ▸ h.mul g
  | pow a n h => exact cast_pow (K := K) _ _ ▸ h.pow n

theorem Integer.is_form (t : Integer) : (t.form M).Is ctx (t.value V : Int) := by
  induction t with
  | leaf i => exact is_formAt atoms Ring.intCast_zero (List.cons.inj (List.cons.inj mean).2).1 i
  | number n => exact Ring.intCast_ofNat (α := K) n ▸ Form.is_numeral n
  | add a b h g => exact Ring.intCast_add (α := K) _ _ ▸ h.add g
  | mul a b h g => exact Ring.intCast_mul (α := K) _ _ ▸ h.mul g
  | pow a n h => exact Ring.intCast_pow (α := K) _ _ ▸ h.pow n
  | sub a b h g => exact Ring.intCast_sub (α := K) _ _ ▸ h.sub g
  | neg a h => exact Ring.intCast_neg (α := K) _ ▸ h.neg
  | natural a => exact Ring.intCast_natCast (α := K) _ ▸ a.is_form atoms mean

theorem Term.is_form (t : Term) : (t.form M).Is ctx (t.value V) := by
  have later := List.cons.inj (List.cons.inj (List.cons.inj mean).2).2
  induction t with
  | leaf i => exact is_formAt atoms (f := fun a => a) rfl later.1 i
  | number n => exact Form.is_numeral n
  | add a b h g => exact h.add g
  | mul a b h g => exact h.mul g
  | pow a n h => exact h.pow n
  | sub a b h g => exact h.sub g
  | neg a h => exact h.neg
  | natural a => exact a.is_form atoms mean
  | integer a => exact a.is_form atoms mean
  | atom i => exact show Form.Is ctx _ (nth 0 V.atoms i) from atoms i ▸ Form.is_atom i
  | over a n h => exact h.div (Form.is_reciprocal n)
  | div a i h =>
    exact h.div (is_formAt atoms (f := fun a => a⁻¹) Field.inv_zero (List.cons.inj later.2).1 i)

end

def Term.vanishes (M : Meanings) (t : Term) : Bool := (t.form M).1.beq' (.num 0)

theorem Term.value_eq_zero (mean : V.Mean M) {t : Term} (h : t.vanishes M) : t.value V = 0 := by
  obtain ⟨ctx, atoms⟩ := exists_context V.atoms
  obtain ⟨positive, same⟩ := t.is_form atoms mean
  rw [Term.vanishes, Poly.beq'_eq] at h
  rw [h] at same
  have := cast_pos (K := K) positive
  have := Field.of_mul_eq_zero (same.symm.trans Ring.intCast_zero)
  grind only

end
end Depthsep.Reflection
