/-! Induction for side conditions, with the first few cases one by one. -/
namespace Depthsep.Arithmetic

def UpTo (P : Nat → Prop) : Nat → Prop
  | 0 => P 0
  | n + 1 => P (n + 1) ∧ UpTo P n

theorem from_start (P : Nat → Prop) (start : Nat) (first : UpTo P start)
    (step : ∀ k, start ≤ k → P k → P (k + 1)) (k : Nat) : P k := by
  induction start with
  | zero => exact k.rec first fun k => step k k.zero_le
  | succ n ih =>
    exact ih first.2 fun k _ holds => if same : k = n then same ▸ first.1 else step k (by omega) holds

end Depthsep.Arithmetic
