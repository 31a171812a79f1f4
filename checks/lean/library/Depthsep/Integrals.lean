import Depthsep.Pieces
/-! Integrals of polynomials, and the rule `cells`: few pieces leave many cells with one line. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {f g : K → K} {a b c I J area : K}

theorem UpperSum.le (h : UpperSum f a b area) : a ≤ b := by
  induction h with
  | empty => exact Std.le_refl _
  | step _ le _ _ ih => exact Std.le_trans le ih

theorem UpperSum.split (h : UpperSum f a c area) (left : a ≤ b) (right : b ≤ c) :
    ∃ first second, UpperSum f a b first ∧ UpperSum f b c second ∧ area = first + second := by
  induction h with
  | empty a =>
    cases Std.le_antisymm left right
    exact ⟨0, 0, .empty _, .empty _, by grind only⟩
  | @step a m c area height le above rest ih =>
    rcases Std.le_total (a := b) (b := m) with early | late
    · exact ⟨_, _, .step height left (fun x l r => above x l (Std.le_trans r early)) (.empty b),
        .step height early (fun x l r => above x (Std.le_trans left l) r) rest, by grind only⟩
    · obtain ⟨first, second, before, after, rfl⟩ := ih late right
      exact ⟨_, second, .step height le above before, after, by grind only⟩

theorem IntegralAtLeast.mono (h : IntegralAtLeast f a b I) (le : J ≤ I) : IntegralAtLeast f a b J :=
  fun area sum => Std.le_trans le (h area sum)

theorem IntegralAtLeast.append (first : IntegralAtLeast f a b I) (second : IntegralAtLeast f b c J)
    (left : a ≤ b) (right : b ≤ c) : IntegralAtLeast f a c (I + J) := fun _ sum => by
  obtain ⟨_, _, before, after, rfl⟩ := sum.split left right
  have := first _ before
  have := second _ after
  grind only

theorem IsIntegral.append (first : IsIntegral f a b I) (second : IsIntegral f b c J)
    (left : a ≤ b) (right : b ≤ c) : IsIntegral f a c (I + J) :=
  ⟨first.1.append second.1 left right, (first.2.append second.2 left right).mono (by grind only)⟩

theorem IsIntegral.congr (h : IsIntegral f a b I) (same : I = J) : IsIntegral f a b J := same ▸ h

theorem IntegralAtLeast.above (h : IntegralAtLeast g a b I) (le : ∀ x, a ≤ x → x ≤ b → g x ≤ f x) :
    IntegralAtLeast f a b I := fun area sum => h area <| by
  clear h
  induction sum with
  | empty => exact .empty _
  | step height ordered above rest ih =>
    exact .step height ordered
      (fun x l r => Std.le_trans (le x l (Std.le_trans r rest.le)) (above x l r))
      (ih fun x l r => le x (Std.le_trans ordered l) r)

/-- Boole's rule. It has positive weights, and is exact for polynomials up to degree five. -/
def boole (f : K → K) (a b : K) : K := (b - a) / 90 *
  (7 * f a + 32 * f ((3 * a + b) / 4) + 12 * f ((a + b) / 2) + 32 * f ((a + 3 * b) / 4) + 7 * f b)

def quintic (c₀ c₁ c₂ c₃ c₄ c₅ x : K) : K :=
  c₀ + c₁ * x + c₂ * x ^ 2 + c₃ * x ^ 3 + c₄ * x ^ 4 + c₅ * x ^ 5

def primitive (c₀ c₁ c₂ c₃ c₄ c₅ x : K) : K :=
  c₀ * x + c₁ * x ^ 2 / 2 + c₂ * x ^ 3 / 3 + c₃ * x ^ 4 / 4 + c₄ * x ^ 5 / 5 + c₅ * x ^ 6 / 6

/-- The power rule. An ordered field has no mean value theorem, so Boole's rule takes its place. -/
theorem integralAtLeast_polynomial (c₀ c₁ c₂ c₃ c₄ c₅ : K)
    (below : ∀ x, a ≤ x → x ≤ b → quintic c₀ c₁ c₂ c₃ c₄ c₅ x ≤ f x) :
    IntegralAtLeast f a b (primitive c₀ c₁ c₂ c₃ c₄ c₅ b - primitive c₀ c₁ c₂ c₃ c₄ c₅ a) := by
  refine IntegralAtLeast.above (fun area sum => ?_) below
  have exact (a b : K) : boole (quintic c₀ c₁ c₂ c₃ c₄ c₅) a b =
      primitive c₀ c₁ c₂ c₃ c₄ c₅ b - primitive c₀ c₁ c₂ c₃ c₄ c₅ a := by
    clear below sum
    obtain ⟨h, rfl⟩ : ∃ h, b = a + 4 * h := ⟨(b - a) / 4, by grind only⟩
    have nodes : (3 * a + (a + 4 * h)) / 4 = a + h ∧ (a + (a + 4 * h)) / 2 = a + 2 * h ∧
        (a + 3 * (a + 4 * h)) / 4 = a + 3 * h := by grind only
    have whole (x : K) : primitive c₀ c₁ c₂ c₃ c₄ c₅ x = (60 * c₀ * x + 30 * c₁ * x ^ 2 +
        20 * c₂ * x ^ 3 + 15 * c₃ * x ^ 4 + 12 * c₄ * x ^ 5 + 10 * c₅ * x ^ 6) / 60 := by
      clear nodes; unfold primitive; grind only
    have cleared (S P Q : K) (same : 8 * h * S = 3 * (P - Q)) :
        (a + 4 * h - a) / 90 * S = P / 60 - Q / 60 := by clear nodes whole; grind only
    simp only [boole, nodes, whole]
    apply cleared
    clear cleared nodes whole
    unfold quintic
    grind only
  clear below
  generalize quintic c₀ c₁ c₂ c₃ c₄ c₅ = p, primitive c₀ c₁ c₂ c₃ c₄ c₅ = F at sum exact
  induction sum with
  | empty => grind only
  | @step a b c area height ordered above _ ih =>
    have at' (x : K) (inside : a ≤ x ∧ x ≤ b) : 0 ≤ (b - a) * (height - p x) :=
      mul_nonneg (by grind only) (by have := above x inside.1 inside.2; grind only)
    have rule := exact a b
    clear exact above
    have := at' a (by grind only)
    have := at' ((3 * a + b) / 4) (by grind only)
    have := at' ((a + b) / 2) (by grind only)
    have := at' ((a + 3 * b) / 4) (by grind only)
    have := at' b (by grind only)
    clear at'
    unfold boole at rule
    generalize p ((3 * a + b) / 4) = y₁, p ((a + b) / 2) = y₂, p ((a + 3 * b) / 4) = y₃ at *
    grind only

theorem isIntegral_polynomial (c₀ c₁ c₂ c₃ c₄ c₅ : K)
    (same : ∀ x, a ≤ x → x ≤ b → f x = quintic c₀ c₁ c₂ c₃ c₄ c₅ x) :
    IsIntegral f a b (primitive c₀ c₁ c₂ c₃ c₄ c₅ b - primitive c₀ c₁ c₂ c₃ c₄ c₅ a) :=
  ⟨integralAtLeast_polynomial _ _ _ _ _ _ fun x l r => same x l r ▸ Std.le_refl _,
    (integralAtLeast_polynomial (-c₀) (-c₁) (-c₂) (-c₃) (-c₄) (-c₅) fun x l r => by
      simp only [same x l r, quintic]; clear same; grind only).mono
      (by simp only [primitive]; clear same; grind only)⟩

/-! A stretch of no length needs no agreement. -/

theorem integralAtLeast_empty (empty : ¬a < b) (F : K → K) : IntegralAtLeast f a b (F b - F a) := by
  intro area sum
  cases Std.le_antisymm sum.le (Std.not_lt.1 empty)
  refine Std.le_trans (by grind only) (integralAtLeast_polynomial (f a) 0 0 0 0 0 (fun x l r => ?_) area sum)
  cases Std.le_antisymm l r
  unfold quintic
  grind only

theorem integralAtLeast_stretch (c₀ c₁ c₂ c₃ c₄ c₅ : K)
    (below : a < b → ∀ x, a ≤ x → x ≤ b → quintic c₀ c₁ c₂ c₃ c₄ c₅ x ≤ f x) :
    IntegralAtLeast f a b (primitive c₀ c₁ c₂ c₃ c₄ c₅ b - primitive c₀ c₁ c₂ c₃ c₄ c₅ a) :=
  if wide : a < b then integralAtLeast_polynomial _ _ _ _ _ _ (below wide)
  else integralAtLeast_empty wide _

theorem isIntegral_stretch (c₀ c₁ c₂ c₃ c₄ c₅ : K)
    (same : a < b → ∀ x, a ≤ x → x ≤ b → f x = quintic c₀ c₁ c₂ c₃ c₄ c₅ x) :
    IsIntegral f a b (primitive c₀ c₁ c₂ c₃ c₄ c₅ b - primitive c₀ c₁ c₂ c₃ c₄ c₅ a) :=
  if wide : a < b then isIntegral_polynomial _ _ _ _ _ _ (same wide)
  else ⟨integralAtLeast_empty wide _,
    (integralAtLeast_empty wide (-primitive c₀ c₁ c₂ c₃ c₄ c₅ ·)).mono (by clear same; grind only)⟩

theorem integralAtLeast_zero (nonneg : ∀ x, 0 ≤ f x) : IntegralAtLeast f a b 0 :=
  (integralAtLeast_polynomial 0 0 0 0 0 0 fun x _ _ => by have := nonneg x; unfold quintic; grind only).mono
    (by unfold primitive; grind only)

/-- If the error is at least `each` on every cell that has no point of `B` inside, it is that on
all cells but as many as `B` has points. -/
theorem integralAtLeast_cells {step each : K} (cells : Nat) (B : List K) (wide : 0 ≤ step)
    (some : 0 ≤ each) (nonneg : ∀ x, 0 ≤ f x)
    (errs : ∀ j < cells, (∀ p ∈ B, p ≤ a + j * step ∨ a + (j + 1) * step ≤ p) →
      IntegralAtLeast f (a + j * step) (a + (j + 1) * step) each) :
    IntegralAtLeast f a (a + cells * step) ((cells - B.length) * each) := by
  induction cells generalizing B with
  | zero =>
    have := mul_nonneg (cast_nonneg B.length) some
    exact (integralAtLeast_zero nonneg).mono (by rw [cast_zero]; clear errs nonneg; grind only)
  | succ n ih =>
    have left : a ≤ a + n * step := by have := mul_nonneg (cast_nonneg n) wide; grind only
    have right : a + n * step ≤ a + (n + 1) * step := by grind only
    rw [cast_succ]
    by_cases free : ∀ p ∈ B, p ≤ a + n * step ∨ a + (n + 1) * step ≤ p
    · exact ((ih B fun j _ => errs j (by omega)).append (errs n (by omega) free) left right).mono
        (by clear ih errs free; grind only)
    obtain ⟨q, mem, inside⟩ : ∃ q ∈ B, a + n * step < q :=
      byContradiction fun none => free fun p mem => .inl (Std.not_lt.1 fun lt => none ⟨p, mem, lt⟩)
    refine ((ih (B.erase q) fun j lt free => errs j (by omega) fun p hp => ?_).append
      (integralAtLeast_zero nonneg) left right).mono ?_
    · by_cases same : p = q
      case neg => exact free p ((List.mem_erase_of_ne same).2 hp)
      have := mul_le_mul (cast_le.2 lt) (Std.le_refl step) (cast_nonneg _) wide
      rw [cast_succ] at this
      exact .inr (by clear ih errs free ‹¬∀ _, _›; grind only)
    · have : B.length = (B.erase q).length + 1 := by
        have := List.length_pos_of_mem mem
        rw [List.length_erase_of_mem mem]
        omega
      rw [this, cast_succ]
      clear ih errs free this
      grind only

/-- The rule `cells`. For each number `p` of pieces there are cells, on each of which the target has
a shape from which every line errs by `each`; and all but `p - 1` of them add up to the `bound`. -/
theorem cells_sound {most bound : K} (size target : K → K) (low high : K) (few : PiecesAtMost f most)
    (nonneg : ∀ gap, 0 ≤ size gap) (ordered : low ≤ high)
    (errs : ∀ p : Nat, 1 ≤ p → p ≤ most → ∃ (cells : Nat) (each : K), 1 ≤ cells ∧ 0 ≤ each ∧
      bound ≤ (cells - p + 1) * each ∧ ∀ j < cells, ∀ a b c d : K, a = j * (high - low) / cells + low →
        b = (j + 1) * (high - low) / cells + low →
        ∃ shape : K → K, (∀ x, a ≤ x → x ≤ b → shape x = target x) ∧
          IntegralAtLeast (fun x => size (shape x - (c * x + d))) a b each) :
    IntegralAtLeast (fun x => size (target x - f x)) low high bound := by
  obtain ⟨B, breaks, short⟩ := few
  obtain ⟨cells, each, some, positive, enough, cell⟩ := errs (B.length + 1) (by omega) (by rwa [cast_succ])
  clear errs short
  obtain ⟨step, wide, fills, ends⟩ : ∃ step : K, 0 ≤ step ∧ low + cells * step = high ∧
      ∀ j : K, low + j * step = j * (high - low) / cells + low := by
    clear cell enough nonneg
    have large := cast_pos (K := K) some
    have : (cells : K) ≠ 0 := by grind only
    exact ⟨(high - low) * (cells : K)⁻¹, mul_nonneg (by grind only) (Std.le_of_lt (inv_pos large)),
      by grind only, by grind only⟩
  have total := integralAtLeast_cells (f := fun x => size (target x - f x)) (a := low) cells B wide
    positive (fun _ => nonneg _) fun j lt free => by
      obtain ⟨c, d, line⟩ := breaks _ _ free
      obtain ⟨shape, same, errs⟩ := cell j lt _ _ c d (ends _) (ends _)
      exact errs.above fun x l r => by simp only [same x l r, line x l r, Std.le_refl]
  rw [fills] at total
  exact total.mono (Std.le_trans enough (by rw [cast_succ]; clear cell total ends fills enough; grind only))

end Depthsep
