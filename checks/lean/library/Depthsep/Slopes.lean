import Depthsep.Kinks
/-! One-sided slopes of piecewise-linear functions are linear, and obey the chain rule. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {B : List K} {f g : K → K} {x l r l' r' : K}

/-- Round `x`, the function has the slope `l` on the left and `r` on the right. -/
def HasSlopes (f : K → K) (x l r : K) : Prop := ∃ u v, u < x ∧ x < v ∧
  (∀ y, u ≤ y → y ≤ x → f y = f x + l * (y - x)) ∧ ∀ y, x ≤ y → y ≤ v → f y = f x + r * (y - x)

theorem slope_eq {side s : K} (proper : side ≠ 0)
    (h : ∃ ε, 0 < ε ∧ ∀ t, 0 ≤ t → t ≤ ε → f (x + side * t) = f x + s * (side * t)) :
    slope side f x = s := by
  obtain ⟨δ, _, chosen⟩ : ∃ δ, 0 < δ ∧
      ∀ t, 0 ≤ t → t ≤ δ → f (x + side * t) = f x + slope side f x * (side * t) :=
    epsilon_spec (p := fun s => ∃ ε, 0 < ε ∧ ∀ t, 0 ≤ t → t ≤ ε →
      f (x + side * t) = f x + s * (side * t)) ⟨s, h⟩
  obtain ⟨ε, _, given⟩ := h
  obtain ⟨t, _, _, first, second⟩ : ∃ t, t ≠ 0 ∧ 0 ≤ t ∧ t ≤ δ ∧ t ≤ ε :=
    ⟨minimum δ ε, by clear chosen given; grind only [minimum]⟩
  have := (chosen t ‹_› first).symm.trans (given t ‹_› second)
  clear chosen given
  grind only

theorem HasSlopes.eq (h : HasSlopes f x l r) : slope (-1) f x = l ∧ slope 1 f x = r := by
  obtain ⟨u, v, _, _, left, right⟩ := h
  exact ⟨slope_eq (by grind only) ⟨x - u, by grind only, fun t _ _ => by
      rw [left _ (by grind only) (by grind only)]; grind only⟩,
    slope_eq (by grind only) ⟨v - x, by grind only, fun t _ _ => by
      rw [right _ (by grind only) (by grind only)]; grind only⟩⟩

theorem HasSlopes.of_lines {u v a b : K} (hu : u < x) (hv : x < v)
    (left : ∀ y, u ≤ y → y ≤ x → f y = l * y + a) (right : ∀ y, x ≤ y → y ≤ v → f y = r * y + b) :
    HasSlopes f x l r :=
  ⟨u, v, hu, hv,
    fun y p q => by rw [left y p q, left x (Std.le_of_lt hu) (Std.le_refl x)]; grind only,
    fun y p q => by rw [right y p q, right x (Std.le_refl x) (Std.le_of_lt hv)]; grind only⟩

theorem PiecewiseLinear.slopes (h : PiecewiseLinear f) (x : K) :
    HasSlopes f x (slope (-1) f x) (slope 1 f x) := by
  obtain ⟨B, breaks⟩ := h
  obtain ⟨u, v, hu, hv, _⟩ := exists_near B x
  obtain ⟨l, _, left⟩ := breaks u x (by grind)
  obtain ⟨r, _, right⟩ := breaks x v (by grind)
  have slopes := HasSlopes.of_lines hu hv left right
  rwa [slopes.eq.1, slopes.eq.2]

theorem HasSlopes.kink (h : HasSlopes f x l r) : Kink f x ↔ l ≠ r := by
  constructor
  · rintro kink rfl
    obtain ⟨u, v, hu, hv, left, right⟩ := h
    refine kink u v hu hv ⟨l, f x - l * x, fun y p q => ?_⟩
    rcases Std.le_total (a := y) (b := x) with side | side
    · rw [left y p side]; grind only
    · rw [right y side q]; grind only
  · intro differ u v hu hv ⟨s, t, line⟩
    have same := (HasSlopes.of_lines hu hv (fun y p _ => line y p (by grind only))
      fun y _ q => line y (by grind only) q).eq
    exact differ (by rw [← h.eq.1, ← h.eq.2, same.1, same.2])

theorem HasSlopes.const (c : K) : HasSlopes (fun _ => c) x 0 0 :=
  ⟨x - 1, x + 1, by grind only, by grind only, by grind only, by grind only⟩

theorem HasSlopes.add (w : K) (hf : HasSlopes f x l r) (hg : HasSlopes g x l' r') :
    HasSlopes (fun y => w * f y + g y) x (w * l + l') (w * r + r') := by
  obtain ⟨u, v, hu, hv, left, right⟩ := hf
  obtain ⟨u', v', hu', hv', left', right'⟩ := hg
  obtain ⟨a, b, _⟩ : ∃ a b, u ≤ a ∧ u' ≤ a ∧ a < x ∧ x < b ∧ b ≤ v ∧ b ≤ v' :=
    ⟨maximum u u', minimum v v', by clear left right left' right'; grind only [maximum, minimum]⟩
  refine ⟨a, b, by grind only, by grind only, fun y _ q => ?_, fun y p _ => ?_⟩
  · simp only [left y (by grind only) q, left' y (by grind only) q]; grind only
  · simp only [right y p (by grind only), right' y p (by grind only)]; grind only

/-- Along a line of slope `s` through its point, `f` takes the slope of the side that it goes to. -/
theorem HasSlopes.along (h : HasSlopes f x l r) (s : K) :
    ∃ ε, 0 < ε ∧ ∀ t, 0 ≤ t → t ≤ ε → f (x + s * t) = f x + (if 0 < s then r else l) * (s * t) := by
  obtain ⟨u, v, hu, hv, left, right⟩ := h
  split
  · obtain ⟨c, positive, _⟩ := @exists_inverse K _ s ‹_›
    refine ⟨c * (v - x), mul_pos positive (by grind only), fun t p _ => ?_⟩
    have := @mul_nonneg K _ s t (by grind only) p
    have := @mul_nonneg K _ s (c * (v - x) - t) (by grind only) (by grind only)
    have : s * (c * (v - x)) = v - x := by grind only
    rw [right _ (by grind only) (by clear left right; grind only)]; grind only
  · obtain ⟨c, positive, _⟩ := @exists_inverse K _ (1 - s) (by grind only)
    refine ⟨c * (x - u), mul_pos positive (by grind only), fun t p _ => ?_⟩
    have := @mul_nonneg K _ (-s) t (by grind only) p
    have := @mul_nonneg K _ (1 - s) (c * (x - u) - t) (by grind only) (by grind only)
    have : (1 - s) * (c * (x - u)) = x - u := by grind only
    rw [left _ (by clear left right; grind only) (by grind only)]; grind only

theorem HasSlopes.comp (outer : HasSlopes f (g x) l' r') (inner : HasSlopes g x l r) :
    HasSlopes (fun y => f (g y)) x (l * if 0 < l then l' else r') (r * if 0 < r then r' else l') := by
  obtain ⟨u, v, hu, hv, left, right⟩ := inner
  obtain ⟨δ, hδ, back⟩ := outer.along (-l)
  obtain ⟨ε, hε, forth⟩ := outer.along r
  obtain ⟨a, b, _⟩ : ∃ a b, u ≤ a ∧ x - δ ≤ a ∧ a < x ∧ x < b ∧ b ≤ v ∧ b ≤ x + ε :=
    ⟨maximum u (x - δ), minimum v (x + ε), by clear left right back forth; grind only [maximum, minimum]⟩
  refine ⟨a, b, by grind only, by grind only, fun y _ q => ?_, fun y p _ => ?_⟩
  · have := back (x - y) (by grind only) (by grind only)
    simp only [left y (by grind only) q]
    rw [show l * (y - x) = -l * (x - y) by grind only, this]
    clear left right back forth this
    by_cases l = 0 <;> grind only
  · simp only [right y p (by grind only), forth (y - x) (by grind only) (by grind only)]
    grind only

theorem hasSlopes_relu : HasSlopes relu x (if 0 < x then 1 else 0) (if 0 ≤ x then 1 else 0) := by
  obtain ⟨u, v, hu, hv, near⟩ := exists_near [0] x
  have := near 0 (.head _)
  clear near
  exact ⟨u, v, hu, hv, by grind only [relu, maximum], by grind only [relu, maximum]⟩

theorem PiecewiseLinear.const (c : K) : PiecewiseLinear fun _ : K => c := ⟨[], breaks_const c⟩

theorem PiecewiseLinear.add (w : K) (hf : PiecewiseLinear f) (hg : PiecewiseLinear g) :
    PiecewiseLinear fun x => w * f x + g x :=
  let ⟨B, hB⟩ := hf
  let ⟨C, hC⟩ := hg
  ⟨B ++ C, (hB.mono fun _ => List.mem_append_left _).add w (hC.mono fun _ => List.mem_append_right _)⟩

theorem PiecewiseLinear.relu : PiecewiseLinear (relu : K → K) :=
  let ⟨_, _, h⟩ := (breaks_id (B := [])).maximum (breaks_const (0 : K))
  ⟨_, h⟩

/-- A composition bends only where the inner function does, or meets a breakpoint of the outer. -/
theorem PiecewiseLinear.comp (outer : PiecewiseLinear f) (inner : PiecewiseLinear g) :
    PiecewiseLinear fun x => f (g x) := by
  obtain ⟨C, hC⟩ := outer
  obtain ⟨B, hB⟩ := inner
  obtain ⟨zeros, keeps⟩ := axiomOfChoice fun p => (hB.sub (breaks_const p)).zeros
  refine ⟨C.flatMap zeros ++ B, fun u v free => ?_⟩
  by_cases lt : u < v
  case neg => exact affineOn_of_le (Std.not_lt.1 lt)
  obtain ⟨old, new⟩ := (List.forall_mem_append.1 free).symm
  obtain ⟨a, b, line⟩ := hB u v old
  obtain ⟨s, t, follows⟩ := hC.line_on (S := fun y => ∃ x, u ≤ x ∧ x ≤ v ∧ g x = y) <| by
    rintro _ _ ⟨x, lx, rx, rfl⟩ ⟨y, ly, ry, rfl⟩ p mem
    rcases (keeps p).2 u v (List.forall_mem_append.2
      ⟨fun z hz => new z (List.mem_flatMap.2 ⟨p, mem, hz⟩), old⟩) lt with sign | sign
    · exact .inl (Lean.Grind.OrderedAdd.sub_nonneg_iff.1 (sign x lx rx))
    · have := sign y ly ry
      exact .inr (by clear keeps free old new line sign; grind only)
  refine ⟨s * a, s * b + t, fun x l r => ?_⟩
  simp only [follows _ _ (g x) ⟨x, l, r, rfl⟩ ⟨x, l, r, rfl⟩ (Std.le_refl _) (Std.le_refl _)]
  rw [line x l r]
  grind only

/-! What the rule `tally` knows of each way to define a function. -/

/-- `f` is piecewise linear, and has these slopes at each point. -/
structure WithSlopes (f left right : K → K) : Prop where
  linear : PiecewiseLinear f
  slopes : ∀ x, slope (-1) f x = left x ∧ slope 1 f x = right x

theorem WithSlopes.const (c : K) : WithSlopes (fun _ => c) (fun _ => 0) fun _ => 0 :=
  ⟨.const c, fun _ => (HasSlopes.const c).eq⟩

theorem WithSlopes.id : WithSlopes (fun x : K => x) (fun _ => 1) fun _ => 1 :=
  ⟨⟨[], breaks_id⟩, fun x => HasSlopes.eq
    ⟨x - 1, x + 1, by grind only, by grind only, by grind only, by grind only⟩⟩

theorem WithSlopes.add {left right : K → K} (w : K) (hf : PiecewiseLinear f)
    (hg : WithSlopes g left right) : WithSlopes (fun x => w * f x + g x)
      (fun x => w * slope (-1) f x + left x) fun x => w * slope 1 f x + right x :=
  ⟨hf.add w hg.linear, fun x => by
    simpa only [hg.slopes x] using ((hf.slopes x).add w (hg.linear.slopes x)).eq⟩

theorem slopes_cancel (w l r : K) : w ≠ 0 → w * l = w * r → l = r := by grind only

theorem WithSlopes.congr {left right : K → K} (h : WithSlopes f left right) (same : ∀ x, g x = f x) :
    WithSlopes g left right := funext same ▸ h

theorem WithSlopes.comp (outer : PiecewiseLinear f) (inner : PiecewiseLinear g) :
    WithSlopes (fun x => f (g x))
      (fun x => slope (-1) g x * if 0 < slope (-1) g x then slope (-1) f (g x) else slope 1 f (g x))
      fun x => slope 1 g x * if 0 < slope 1 g x then slope 1 f (g x) else slope (-1) f (g x) :=
  ⟨outer.comp inner, fun x => ((outer.slopes _).comp (inner.slopes x)).eq⟩

theorem WithSlopes.relu (inner : PiecewiseLinear g) : WithSlopes (fun x => relu (g x))
    (fun x => if 0 < g x ∨ g x = 0 ∧ slope (-1) g x < 0 then slope (-1) g x else 0)
    fun x => if 0 < g x ∨ g x = 0 ∧ 0 < slope 1 g x then slope 1 g x else 0 :=
  ⟨PiecewiseLinear.relu.comp inner, fun x => by
    have := (hasSlopes_relu.comp (inner.slopes x)).eq
    rw [this.1, this.2]
    clear this
    constructor <;> grind only⟩

end Depthsep
