import Depthsep.Pieces
/-! Each sign change of an inner function, once it is scaled, runs through all of an outer one. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {B : List K} {f g h : K → K} {a b lo hi s t u v : K} {n m : Nat}

/-- `f` passes from one side of the band `[lo, hi]` to the other. -/
def Across (f : K → K) (lo hi u v : K) : Prop := f u < lo ∧ hi < f v ∨ hi < f u ∧ f v < lo

/-- Inside `(u, v)` the function is affine on a stretch that it maps onto the band. -/
def Lap (f : K → K) (lo hi u v : K) : Prop :=
  ∃ s t, (f u < lo → 0 < s) ∧ (hi < f u → s < 0) ∧
    ∀ y, lo ≤ y → y ≤ hi → u < s * y + t ∧ s * y + t < v ∧ f (s * y + t) = y

theorem AffineOn.lap (affine : AffineOn f u v) (lt : u < v) (band : lo ≤ hi)
    (across : Across f lo hi u v) : Lap f lo hi u v := by
  obtain ⟨a, b, line⟩ := affine
  have hu := line u (by grind) (by grind)
  have hv := line v (by grind) (by grind)
  unfold Across at across
  have := @mul_nonneg K _ a (v - u)
  have := @mul_nonneg K _ (-a) (v - u)
  obtain ⟨s, inverse⟩ : ∃ s, a * s = 1 := ⟨a⁻¹, by grind⟩
  have := Lean.Grind.OrderedRing.mul_pos_iff (a := a) (b := s)
  refine ⟨s, -(s * b), by grind, by grind, fun y _ _ => ?_⟩
  generalize point : s * y + -(s * b) = x
  obtain rfl : y = a * x + b := by grind
  have := @mul_nonneg K _ a (u - x)
  have := @mul_nonneg K _ (-a) (u - x)
  have := @mul_nonneg K _ a (x - v)
  have := @mul_nonneg K _ (-a) (x - v)
  have inside : u < x ∧ x < v := by clear point inverse line; grind
  exact ⟨inside.1, inside.2, line x (by grind) (by grind)⟩

/-- If no breakpoint has its value in the band, one piece crosses all of it. -/
theorem Across.lap (across : Across f lo hi u v) (lt : u < v) (band : lo ≤ hi)
    (clear : ∀ p ∈ B, f p < lo ∨ hi < f p)
    (breaks : ∀ x y, u ≤ x → y ≤ v → (∀ p ∈ B, p ≤ x ∨ y ≤ p) → AffineOn f x y) :
    Lap f lo hi u v := by
  induction B generalizing u v with
  | nil => exact (breaks u v (by grind) (by grind) (by simp)).lap lt band across
  | cons p B ih =>
    have rest : ∀ p ∈ B, f p < lo ∨ hi < f p := fun q hq => clear q (by simp [hq])
    have side := clear p (by simp)
    by_cases p ≤ u ∨ v ≤ p
    · exact ih across lt rest fun x y l r free => breaks x y l r (by grind)
    by_cases first : Across f lo hi u p
    · obtain ⟨s, t, up, down, onto⟩ :=
        ih first (by grind) rest fun x y l r free => breaks x y l (by grind) (by grind)
      exact ⟨s, t, up, down, fun y l r => by have := onto y l r; grind⟩
    · unfold Across at across first
      obtain ⟨s, t, up, down, onto⟩ := ih (u := p) (v := v) (by unfold Across; grind) (by grind)
        rest fun x y l r free => breaks x y (by grind) r (by grind)
      exact ⟨s, t, by grind, by grind, fun y l r => by have := onto y l r; grind⟩

abbrev SignSteps (f : K → K) := Steps fun u v => f u * f v < 0

theorem SignSteps.across (steps : SignSteps f n a b) :
    ∃ δ, 0 < δ ∧ ∀ lo hi, -δ < lo → hi < δ → Steps (Across f lo hi) n a b := by
  induction n generalizing a with
  | zero => exact ⟨1, by grind, fun _ _ _ _ => steps⟩
  | succ n ih =>
    obtain ⟨c, lt, change, rest⟩ := steps
    obtain ⟨δ, _, later⟩ := ih rest
    replace change := mul_neg_iff.1 change
    obtain ⟨ε, _, _, _, _⟩ : ∃ ε, 0 < ε ∧ ε ≤ δ ∧ ε ≤ abs (f a) ∧ ε ≤ abs (f c) :=
      ⟨minimum δ (minimum (abs (f a)) (abs (f c))), by grind [minimum, maximum, abs]⟩
    exact ⟨ε, ‹_›, fun lo hi _ _ =>
      ⟨c, lt, by grind [Across, abs, maximum], later lo hi (by grind) (by grind)⟩⟩

/-- After a change of scale, each sign change is a lap over any given band. -/
theorem SignSteps.laps (steps : SignSteps f n a b) (breaks : Breaks B f) (band : lo < hi) :
    ∃ α β, Steps (fun u v => Across (fun x => α * f x + β) lo hi u v ∧
      Lap (fun x => α * f x + β) lo hi u v) n a b := by
  obtain ⟨δ, _, across⟩ := steps.across
  obtain ⟨c, d, l, _, r, clear⟩ := exists_gap (B.map f) (a := -δ) (b := δ) (by grind)
  obtain ⟨e, positive, inverse⟩ := exists_inverse (a := d - c) (by grind)
  obtain ⟨α, hα, scale⟩ : ∃ α, 0 < α ∧ hi = lo + α * (d - c) :=
    ⟨(hi - lo) * e, mul_pos (by grind) positive, by grind⟩
  clear inverse
  have below (y) (h : y < c) : α * y + (lo - α * c) < lo := by
    have := @mul_pos K _ α (c - y); grind
  have above (y) (h : d < y) : hi < α * y + (lo - α * c) := by
    have := @mul_pos K _ α (y - d); grind
  refine ⟨α, lo - α * c, (across c d l r).imp fun u v _ lt _ step => ?_⟩
  have wide : Across (fun x => α * f x + (lo - α * c)) lo hi u v :=
    step.imp (.imp (below _) (above _)) (.imp (above _) (below _))
  exact ⟨wide, wide.lap (B := B) lt (by grind)
    (fun p hp => (clear _ (List.mem_map_of_mem hp)).imp (below _) (above _))
    fun x y _ _ => breaks.add α (breaks_const _) x y⟩

/-- A property of a function on an interval that survives an affine change of the variable. -/
def Invariant (R : (K → K) → K → K → Prop) : Prop :=
  ∀ g h s t u v, u < v → (∀ y, u ≤ y → y ≤ v → h (s * y + t) = g y) → R g u v →
    (0 < s → R h (s * u + t) (s * v + t)) ∧ (s < 0 → R h (s * v + t) (s * u + t))

theorem invariant_sign : Invariant fun (f : K → K) u v => f u * f v < 0 :=
  fun g h s t u v _ same change => by
    simp only [same u (by grind) (by grind), same v (by grind) (by grind)]
    grind

theorem invariant_bend : Invariant fun (f : K → K) u v => ¬AffineOn f u v := by
  intro g h s t u v _ same bend
  constructor <;> refine fun _ ⟨a, b, line⟩ => bend ⟨a * s, a * t + b, fun y l r => ?_⟩
  · have := @mul_nonneg K _ s (y - u)
    have := @mul_nonneg K _ s (v - y)
    rw [← same y l r, line _ (by grind) (by grind)]
    grind
  · have := @mul_nonneg K _ (-s) (y - u)
    have := @mul_nonneg K _ (-s) (v - y)
    rw [← same y l r, line _ (by grind) (by grind)]
    grind

theorem Invariant.steps {R} (invariant : Invariant R) (steps : Steps (R g) m a b)
    (same : ∀ y, a ≤ y → y ≤ b → h (s * y + t) = g y) :
    (0 < s → Steps (R h) m (s * a + t) (s * b + t)) ∧
    (s < 0 → Steps (R h) m (s * b + t) (s * a + t)) := by
  have each u v (l : a ≤ u) lt (r : v ≤ b) :=
    invariant g h s t u v lt fun y _ _ => same y (by grind) (by grind)
  exact ⟨fun up => steps.map (s * · + t) fun u v l lt r step =>
      ⟨by have := @mul_pos K _ s (v - u); grind, (each u v l lt r step).1 up⟩,
    fun down => steps.mirror (s * · + t) fun u v l lt r step =>
      ⟨by have := @mul_pos K _ (-s) (v - u); grind, (each u v l lt r step).2 down⟩⟩

/-- On one lap, the composition repeats the steps of the outer function. It enters where `f` is `a`
or `b`, and leaves at the other. Before and after, it takes the values at the ends of the band. -/
theorem Lap.steps {R} (lap : Lap f lo hi u v) (across : Across f lo hi u v)
    (invariant : Invariant R) (steps : Steps (R g) m a b) (left : lo < a) (right : b < hi) :
    ∃ x' x z z', u < x' ∧ x' < x ∧ z < z' ∧ z' < v ∧ Steps (R fun x => g (f x)) m x z ∧
      (f u < lo ∧ hi < f v ∧ f x' = lo ∧ f x = a ∧ f z = b ∧ f z' = hi ∨
       hi < f u ∧ f v < lo ∧ f x' = hi ∧ f x = b ∧ f z = a ∧ f z' = lo) := by
  obtain ⟨s, t, up, down, onto⟩ := lap
  have := steps.le
  have moved := invariant.steps (h := fun x => g (f x)) (s := s) (t := t) steps fun y _ _ =>
    congrArg g (onto y (by grind) (by grind)).2.2
  have hlo := onto lo (by grind) (by grind)
  have ha := (onto a (by grind) (by grind)).2.2
  have hb := (onto b (by grind) (by grind)).2.2
  have hhi := onto hi (by grind) (by grind)
  clear onto
  rcases across with ⟨start, stop⟩ | ⟨start, stop⟩
  · have := @mul_pos K _ s (a - lo) (up start) (by grind)
    have := @mul_pos K _ s (hi - b) (up start) (by grind)
    exact ⟨_, _, _, _, hlo.1, by grind, by grind, hhi.2.1, moved.1 (up start),
      .inl ⟨start, stop, hlo.2.2, ha, hb, hhi.2.2⟩⟩
  · have := @mul_pos K _ (-s) (a - lo) (by grind) (by grind)
    have := @mul_pos K _ (-s) (hi - b) (by grind) (by grind)
    exact ⟨_, _, _, _, hhi.1, by grind, by grind, hlo.2.1, moved.2 (down start),
      .inr ⟨start, stop, hhi.2.2, hb, ha, hlo.2.2⟩⟩

/-- Sign changes multiply. -/
theorem ChangesSign.comp (inner : ChangesSign f n) (breaks : Breaks B f)
    (outer : ChangesSign g m) : ∃ α β, ChangesSign (fun x => g (α * f x + β)) (n * m) := by
  match n, m with
  | 0, _ => exact ⟨0, 0, 0, 0, by simp [Steps]⟩
  | _, 0 => exact ⟨0, 0, 0, 0, by simp [Steps]⟩
  | n + 1, m + 1 =>
  obtain ⟨u, v, inner⟩ := inner
  obtain ⟨a, b, outer⟩ := outer
  have := outer.le
  obtain ⟨α, β, laps⟩ := SignSteps.laps (lo := a - 1) (hi := b + 1) inner breaks (by grind)
  refine ⟨α, β, ?_⟩
  show ChangesSign (fun x => g ((fun x => α * f x + β) x)) _
  generalize (fun x => α * f x + β) = F at laps
  suffices ∃ x z, u < x ∧ (F u < a - 1 ∧ F x = a ∨ b + 1 < F u ∧ F x = b) ∧
      SignSteps (fun x => g (F x)) (n * (m + 1) + m + 1) x z by
    obtain ⟨x, z, _, _, steps⟩ := this
    exact ⟨x, z, by rwa [Nat.succ_mul]⟩
  clear inner
  induction n generalizing u with
    obtain ⟨c, _, ⟨across, lap⟩, rest⟩ := laps
    <;> obtain ⟨x', x, z, z', _, _, _, _, first, values⟩ :=
      lap.steps across invariant_sign outer (by grind) (by grind)
  | zero => exact ⟨x, z, by grind, by grind, by simpa using first⟩
  | succ n ih =>
    obtain ⟨y, w, _, entry, d, _, change, later⟩ := ih c rest
    have turn : F z = F y := by grind
    have second : SignSteps (fun x => g (F x)) (n * (m + 1) + m + 1) z w :=
      ⟨d, by grind, by simpa only [turn] using change, later⟩
    have count : (n + 1) * (m + 1) + m + 1 = m + 1 + (n * (m + 1) + m + 1) := by grind
    exact ⟨x, w, by grind, by grind, count ▸ first.append second⟩

theorem not_affine_of_return {x : K} (l : u < x) (r : x < v) (back : f u = f v) (away : f x ≠ f v) :
    ¬AffineOn f u v := fun ⟨s, t, line⟩ => by
  have hu := line u (by grind) (by grind)
  have hv := line v (by grind) (by grind)
  obtain ⟨rfl, rfl⟩ := same_line (s := s) (t := t) (s' := 0) (t' := f v) (u := u) (v := v)
    (by grind) (by grind) (by grind)
  have := line x (by grind) (by grind)
  grind

/-- Each lap repeats the outer function's bends, and there is one more between two laps. -/
theorem BendsBetweenSlopes.comp (outer : BendsBetweenSlopes g m) (inner : ChangesSign f (n + 1))
    (breaks : Breaks B f) :
    ∃ α β, BendsBetweenSlopes (fun x => g (α * f x + β)) (n * (m + 1) + m) := by
  obtain ⟨u, v, inner⟩ := inner
  obtain ⟨a, b, ⟨lo, left, before⟩, outer, hi, right, after⟩ := outer
  have := outer.le
  obtain ⟨α, β, laps⟩ := SignSteps.laps (lo := lo) (hi := hi) inner breaks (by grind)
  refine ⟨α, β, ?_⟩
  show BendsBetweenSlopes (fun x => g ((fun x => α * f x + β) x)) _
  generalize (fun x => α * f x + β) = F at laps
  suffices ∃ x' x z, u < x' ∧ x' < x ∧ g (F x') ≠ g (F x) ∧
      (F u < lo ∧ F x = a ∨ hi < F u ∧ F x = b) ∧
      Bends (fun x => g (F x)) (n * (m + 1) + m) x z ∧ ∃ z', z < z' ∧ g (F z') ≠ g (F z) by
    obtain ⟨x', x, z, _, lt, moves, _, steps, last⟩ := this
    exact ⟨x, z, ⟨x', lt, moves⟩, steps, last⟩
  clear inner
  induction n generalizing u with
    obtain ⟨c, _, ⟨across, lap⟩, rest⟩ := laps
    <;> obtain ⟨x', x, z, z', l, lt, gt, _, first, values⟩ :=
      lap.steps across invariant_bend outer left right
  | zero => exact ⟨x', x, z, l, lt, by grind, by grind, by simpa using first, z', gt, by grind⟩
  | succ n ih =>
    obtain ⟨y', y, w, _, near, moves, entry, later, last⟩ := ih c rest
    have turn : F z = F y := by grind
    have second : Bends (fun x => g (F x)) (n * (m + 1) + m + 1) z w :=
      ⟨y, by grind, not_affine_of_return (by grind) near (congrArg g turn) moves, later⟩
    have count : (n + 1) * (m + 1) + m = m + (n * (m + 1) + m + 1) := by grind
    exact ⟨x', x, w, l, lt, by grind, by grind, count ▸ first.append second, last⟩

theorem bendsBetweenSlopes_id : BendsBetweenSlopes (fun x : K => x) 0 :=
  ⟨0, 0, ⟨-1, by grind, by grind⟩, rfl, 1, by grind, by grind⟩

end Depthsep
