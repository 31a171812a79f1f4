/-! Rational arithmetic for Lean's kernel, which is quick on natural numbers and slow on all else. -/
namespace Depthsep.Fractions
noncomputable section

def signed (positive : Bool) (n : Nat) : Int := if positive then n else -n

/-- The fraction `n / d` or its negative, in lowest terms. -/
def reduced (positive : Bool) (n d : Nat) (h : d ≠ 0) : Rat :=
  let top := Nat.div n (Nat.gcd n d)
  { num := Bool.rec (Nat.rec (.ofNat .zero) (fun m _ => .negSucc m) top) (.ofNat top) positive
    den := Nat.div d (Nat.gcd n d)
    den_nz := Nat.ne_of_gt (Nat.div_gcd_pos_of_pos_right n (Nat.pos_of_ne_zero h))
    reduced := by
      have coprime : Nat.Coprime top _ :=
        Nat.coprime_div_gcd_div_gcd (Nat.gcd_pos_of_pos_right n (Nat.pos_of_ne_zero h))
      generalize top = m at coprime
      cases positive <;> cases m <;> exact coprime }

theorem reduced_eq (positive : Bool) (n d : Nat) (h : d ≠ 0) :
    reduced positive n d h = mkRat (signed positive n) d := by
  have top : (reduced positive n d h).num = signed positive (n / Nat.gcd n d) := by
    simp only [reduced, show ∀ a b, Nat.div a b = a / b from fun _ _ => rfl]
    cases positive <;> cases n / Nat.gcd n d <;> rfl
  have cross : n / Nat.gcd n d * d = n * (d / Nat.gcd n d) := by
    rw [← Nat.mul_div_assoc _ (Nat.gcd_dvd_right n d), Nat.mul_comm n d,
      Nat.mul_div_assoc _ (Nat.gcd_dvd_left n d), Nat.mul_comm]
  rw [← Rat.mkRat_self (reduced ..), Rat.mkRat_eq_iff (Rat.den_nz _) h, top]
  show _ = _ * ((d / Nat.gcd n d : Nat) : Int)
  cases positive <;> simp only [signed, if_true, Bool.false_eq_true, if_false, Int.neg_mul,
    ← Int.natCast_mul, cross]

def difference (p q d : Nat) (h : d ≠ 0) : Rat :=
  Bool.rec (reduced false (Nat.sub q p) d h) (reduced true (Nat.sub p q) d h) (Nat.ble q p)

theorem difference_eq (p q d : Nat) (h : d ≠ 0) : difference p q d h = mkRat (p - q) d := by
  unfold difference
  cases order : Nat.ble q p <;> simp only [reduced_eq, signed] <;> congr 1
  · have : ¬q ≤ p := Nat.not_le_of_not_ble_eq_true (by simp [order])
    simp; omega
  · have := Nat.le_of_ble_eq_true order
    simp; omega

def plus (positive : Bool) (n d : Nat) (h : d ≠ 0) (b : Rat) : Rat :=
  let x := Nat.mul n b.2
  let both := Nat.mul d b.2
  have h : both ≠ 0 := Nat.mul_ne_zero h b.den_nz
  Int.rec
    (fun m => Bool.rec (difference (Nat.mul m d) x both h)
      (reduced true (Nat.add x (Nat.mul m d)) both h) positive)
    (fun m => Bool.rec (reduced false (Nat.add x (Nat.mul m.succ d)) both h)
      (difference x (Nat.mul m.succ d) both h) positive) b.1

theorem plus_eq (positive : Bool) (n d : Nat) (h : d ≠ 0) (b : Rat) :
    plus positive n d h b = mkRat (signed positive n) d + b := by
  conv => rhs; rw [← Rat.mkRat_self b, Rat.mkRat_add_mkRat _ _ h b.den_nz]
  obtain ⟨num, den, _, _⟩ := b
  cases num <;> cases positive <;> simp only [plus, reduced_eq, difference_eq] <;> congr 1 <;>
    simp [signed, Int.negSucc_eq] <;> grind

/-- `w * a + b`. -/
def fused (w a b : Rat) : Rat :=
  let times (positive : Bool) (m n : Nat) :=
    plus positive (Nat.mul m n) (Nat.mul w.2 a.2) (Nat.mul_ne_zero w.den_nz a.den_nz) b
  Int.rec
    (fun n => Nat.rec b
      (fun _ _ => Int.rec (fun m => times true m n) (fun m => times false m.succ n) w.1) n)
    (fun n => Int.rec (fun m => times false m n.succ) (fun m => times true m.succ n.succ) w.1) a.1

@[simp] theorem fused_eq (w a b : Rat) : fused w a b = w * a + b := by
  rw [Rat.mul_def']
  obtain ⟨m, _, _, _⟩ := w
  obtain ⟨n, _, _, _⟩ := a
  obtain (_ | n) | n := n
  · show b = mkRat (m * 0) _ + b
    simp [Rat.zero_add]
  all_goals cases m <;> simp only [fused, plus_eq] <;> congr 2 <;>
    simp [signed, Int.negSucc_eq] <;> grind

def below (a b : Rat) : Bool :=
  Int.rec (fun m => Int.rec (fun n => Nat.ble (Nat.mul m b.2) (Nat.mul n a.2)) (fun _ => false) b.1)
    (fun m => Int.rec (fun _ => true) (fun n => Nat.ble (Nat.mul n.succ a.2) (Nat.mul m.succ b.2)) b.1) a.1

theorem below_iff (a b : Rat) : below a b = true ↔ a ≤ b := by
  rw [Rat.le_iff]
  obtain ⟨m, d, hd, _⟩ := a
  obtain ⟨n, e, he, _⟩ := b
  cases m <;> cases n <;> rename_i m _ n _ <;>
    simp only [below, Nat.ble_eq, Nat.mul_eq, Int.ofNat_eq_natCast, Int.negSucc_eq, Int.neg_mul,
      ← Int.natCast_succ, ← Int.natCast_mul, Bool.false_eq_true, false_iff, true_iff]
  all_goals have := Nat.mul_pos n.succ_pos (Nat.pos_of_ne_zero hd); omega

scoped instance (priority := high) (a b : Rat) : Decidable (a ≤ b) :=
  decidable_of_bool _ (below_iff a b)

scoped instance (priority := high) (a b : Rat) : Decidable (a < b) :=
  decidable_of_iff (¬b ≤ a) Rat.not_le

end
end Depthsep.Fractions
