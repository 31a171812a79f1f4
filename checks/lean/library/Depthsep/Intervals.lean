import Depthsep.Padding
/-! On a bounded interval, further layers can pass a value on, and a function can be cut to size. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {kind kind' : Kind} {σ : Activation} {L M : List Layer}
  {B : List K} {f g : K → K} {A A' : Architecture} {a b p q : K} {n : Nat}

theorem Breaks.bounded (breaks : Breaks B f) (a b : K) :
    ∃ m, 0 < m ∧ ∀ x, a ≤ x → x ≤ b → -m ≤ f x ∧ f x ≤ m := by
  replace breaks : ∀ u v, a ≤ u → v ≤ b → (∀ p ∈ B, p ≤ u ∨ v ≤ p) → AffineOn f u v :=
    fun u v _ _ => breaks u v
  induction B generalizing a b with
  | nil =>
    obtain ⟨s, t, line⟩ := breaks a b (Std.le_refl _) (Std.le_refl _) (by simp)
    obtain ⟨m, above⟩ := exists_above [0, s * a + t, s * b + t, -(s * a + t), -(s * b + t)]
    simp only [List.forall_mem_cons] at above
    refine ⟨m, above.1, fun x l r => ?_⟩
    rw [line x l r]
    have := @mul_nonneg K _ s (x - a)
    have := @mul_nonneg K _ s (b - x)
    have := @mul_nonneg K _ (-s) (x - a)
    have := @mul_nonneg K _ (-s) (b - x)
    clear breaks line
    grind only
  | cons p B ih =>
    obtain ⟨m, _, left⟩ := ih a (minimum b p) fun u v l r free =>
      breaks u v l (by grind only [minimum]) (List.forall_mem_cons.2 ⟨by grind only [minimum], free⟩)
    obtain ⟨k, _, right⟩ := ih (Depthsep.maximum a p) b fun u v l r free =>
      breaks u v (by grind only [Depthsep.maximum]) r
        (List.forall_mem_cons.2 ⟨by grind only [Depthsep.maximum], free⟩)
    refine ⟨m + k, by grind only, fun x l r => ?_⟩
    have := left x l
    have := right x
    clear ih breaks left right
    grind only [minimum, Depthsep.maximum]

/-- Between 0 and 1, each activation is a positive multiple of what it reads. -/
theorem Activation.linear (σ : Activation) :
    ∃ c : K, 0 < c ∧ ∀ y, 0 ≤ y → y ≤ 1 → σ.apply (fun _ => y) = c * y := by
  cases σ
  case leaky s =>
    refine ⟨maximum 1 (ofRat s), by grind only [maximum], fun y nonneg _ => ?_⟩
    have := @mul_nonneg K _ (ofRat s - 1) y
    have := @mul_nonneg K _ (1 - ofRat s) y
    grind only [apply, maximum]
  case maxout rank =>
    refine ⟨1, by grind only, fun y _ _ => ?_⟩
    simp only [apply]
    induction List.range rank <;> grind [maximum]
  all_goals exact ⟨1, by grind only, by grind only [apply, Depthsep.relu, Depthsep.abs, maximum, minimum]⟩

theorem passes (l : Layer) (wide : 1 ≤ l.width) {m : K} (positive : 0 < m) :
    ∃ g, Computes ⟨kind, σ, [l]⟩ g ∧ ∀ y, -m ≤ y → y ≤ m → g y = y := by
  obtain ⟨c, hc, linear⟩ := σ.linear (K := K)
  obtain ⟨d, _, undo⟩ := exists_inverse hc
  obtain ⟨e, he, inverse⟩ := exists_inverse (a := 2 * m) (by grind only)
  obtain ⟨all, layer, length, kept⟩ := (Neurons.nil.cons (kind := kind) (σ := σ) (chain := l.chain)
    (inputs := [fun x : K => x]) (fun _ x => e * x + e * m) fun _ =>
      (Affine.source (mem_reads.2 (.inl List.mem_cons_self))).scale _ _).widen (l.width - 1)
  have width : all.length = l.width := by simp at length; omega
  by_cases stream : kind = .residual
  · subst stream
    exact ⟨_, outputs_cons.2 ⟨_, _, layer, width, handsOn_residual.2 ⟨_, .bias 0, rfl⟩,
      outputs_nil.2 (.source List.mem_cons_self)⟩, by grind only⟩
  obtain ⟨next, hands, sub⟩ : ∃ next, HandsOn kind [fun x => x] all next ∧ ∀ s ∈ all, s ∈ next := by
    cases kind <;> first | exact absurd rfl stream | exact ⟨_, rfl, by simp +contextual⟩
  refine ⟨_, outputs_cons.2 ⟨_, _, layer, width, hands, outputs_nil.2
    ((Affine.source (sub _ (kept _ List.mem_cons_self))).scale (2 * m * d) (-m))⟩, fun y _ _ => ?_⟩
  have none : link kind l.chain [] y = (0 : K) := by simp [link]
  have := @mul_nonneg K _ e (y + m) (Std.le_of_lt he) (by grind only)
  have := @mul_nonneg K _ e (m - y) (Std.le_of_lt he) (by grind only)
  simp only [none]
  clear sub kept
  rw [linear _ (by grind only) (by grind only)]
  grind only

theorem Computes.deepen (h : Computes ⟨kind, σ, L⟩ f) (wide : ∀ l ∈ M, 1 ≤ l.width) (a b : K) :
    ComputesOn ⟨kind, σ, L ++ M⟩ (fun x => a ≤ x ∧ x ≤ b) f := by
  obtain ⟨_, breaks⟩ := h.breaks
  obtain ⟨m, positive, bounded⟩ := breaks.bounded a b
  suffices ∃ g, Computes ⟨kind, σ, M⟩ g ∧ ∀ y, -m ≤ y → y ≤ m → g y = y from
    let ⟨_, outer, same⟩ := this
    ⟨_, h.comp outer, fun x ⟨l, r⟩ => same _ (bounded x l r).1 (bounded x l r).2⟩
  induction M with
  | nil => exact ⟨_, outputs_nil.2 (.source List.mem_cons_self), fun _ _ _ => rfl⟩
  | cons l M ih =>
    obtain ⟨g, later, same⟩ := ih fun l mem => wide l (List.mem_cons_of_mem _ mem)
    obtain ⟨k, first, alike⟩ := passes (kind := kind) (σ := σ) l (wide l List.mem_cons_self) positive
    exact ⟨_, first.comp later, fun y l r => by simp only [alike y l r, same y l r]⟩

/-- On each bounded interval, the second architecture computes all that the first does. -/
def Locally (K : Type) [OrderedField K] (A B : Architecture) : Prop :=
  ∀ (f : K → K) a b, Computes A f → ComputesOn B (fun x => a ≤ x ∧ x ≤ b) f

theorem Within.locally (h : Within K A A') : Locally K A A' :=
  fun f _ _ computes => ⟨f, h f computes, fun _ _ => rfl⟩

theorem Shape.within {m : Nat} {w c w' c' : Nat → Nat} (kinds : kind.Fits kind')
    (first : Shape L n w c) (second : Shape M m w' c') (depth : n = m)
    (each : ∀ i < n, Layer.Fits kind kind' ⟨w i, c i⟩ ⟨w' i, c' i⟩) :
    Within K ⟨kind, σ, L⟩ ⟨kind', σ, M⟩ := (first.fits second depth each).within kinds

theorem Shape.locally {m : Nat} {w c w' c' : Nat → Nat} (kinds : kind.Fits kind')
    (first : Shape L n w c) (second : Shape M m w' c') (depth : n ≤ m)
    (each : ∀ i < n, Layer.Fits kind kind' ⟨w i, c i⟩ ⟨w' i, c' i⟩) (wide : ∀ i < m, 1 ≤ w' i) :
    Locally K ⟨kind, σ, L⟩ ⟨kind', σ, M⟩ := fun f a b computes => by
  have front : Shape (M.take n) n w' c' := ⟨by simp [second.1, depth],
    fun i lt => by rw [List.getElem?_take_of_lt lt, second.2 i (by omega)]⟩
  rw [← List.take_append_drop n M]
  refine ((first.fits front rfl each).within kinds f computes).deepen (fun l mem => ?_) a b
  obtain ⟨i, lt, rfl⟩ := List.getElem_of_mem (List.mem_of_mem_drop mem)
  rw [(List.getElem?_eq_some_iff.1 (second.2 i (second.1 ▸ lt))).2]
  exact wide i (second.1 ▸ lt)

theorem ComputesOn.locally (h : ComputesOn A (fun x => a ≤ x ∧ x ≤ b) f) (sub : Locally K A A') :
    ComputesOn A' (fun x => a ≤ x ∧ x ≤ b) f :=
  let ⟨g, computes, same⟩ := h
  (sub g a b computes).imp fun _ => .imp_right fun alike x hx => (alike x hx).trans (same x hx)

/-! ## All breakpoints lie in some bounded interval -/

theorem Kink.congr (kink : Kink f p) (l : a < p) (r : p < b)
    (same : ∀ x, a ≤ x ∧ x ≤ b → g x = f x) : Kink g p := fun u v _ _ affine =>
  kink (Depthsep.maximum u a) (minimum v b) (by grind only [Depthsep.maximum]) (by grind only [minimum])
    ((affine.mono (by grind only [Depthsep.maximum]) (by grind only [minimum])).congr fun x _ _ =>
      (same x (by grind only [Depthsep.maximum, minimum])).symm)

theorem exists_around (B : List K) : ∃ a b, ∀ p ∈ B, a < p ∧ p < b :=
  let ⟨a, below⟩ := exists_above (B.map (-·))
  let ⟨b, above⟩ := exists_above B
  ⟨-a, b, fun p hp => ⟨by have := below _ (List.mem_map_of_mem hp); grind only, above p hp⟩⟩

/-- Whatever agrees with `f` on a long enough interval needs all its breakpoints. -/
theorem Breaks.window (breaks : Breaks B f) :
    ∃ a b, ∀ g, (∀ x, a ≤ x ∧ x ≤ b → g x = f x) → ∀ C, Breaks C g → Breaks C f :=
  let ⟨a, b, around⟩ := exists_around B
  ⟨a, b, fun _ same _ others => breaks.of_kinks fun p hp kink =>
    (kink.congr (around p hp).1 (around p hp).2 same).mem others⟩

/-- Whatever agrees with `f` from `a` to `b` has at least `p` pieces. -/
def Hard (f : K → K) (a b p : K) : Prop :=
  ∀ g, (∀ x, a ≤ x ∧ x ≤ b → g x = f x) → PiecesAtLeast g p

theorem Attains.hard (h : Attains A p) : ∃ f a b, Computes A f ∧ Hard f a b p :=
  let ⟨f, computes, pieces⟩ := h
  let ⟨_, breaks⟩ := computes.breaks
  let ⟨a, b, window⟩ := breaks.window
  ⟨f, a, b, computes, fun g same C others => pieces C (window g same C others)⟩

theorem AtMost.locally (h : AtMost A' p) (sub : Locally K A A') : AtMost A p := fun f computes =>
  let ⟨_, breaks⟩ := computes.breaks
  let ⟨a, b, window⟩ := breaks.window
  let ⟨g, deep, same⟩ := sub f a b computes
  (h g deep).imp fun C => .imp_left (window g same C)

theorem Attains.locally (h : Attains A p) (sub : Locally K A A') : Attains A' p :=
  let ⟨f, a, b, computes, hard⟩ := h.hard
  (sub f a b computes).imp fun g => .imp_right (hard g)

theorem Crossings.locally (h : Crossings A p) (sub : Locally K A A') : Crossings A' p := by
  obtain ⟨f, n, computes, ⟨a, b, steps⟩, le⟩ := h
  obtain ⟨g, deep, same⟩ := sub f a b computes
  exact ⟨g, n, deep, ⟨a, b, steps.imp fun u v _ _ _ change => by
    rwa [same u (by grind only), same v (by grind only)]⟩, le⟩

theorem Sloped.locally (h : Sloped A p) (sub : Locally K A A') : Sloped A' p := by
  obtain ⟨f, n, computes, ⟨a, b, ⟨x, l, before⟩, bends, y, r, after⟩, le⟩ := h
  obtain ⟨g, deep, same⟩ := sub f x y computes
  have := bends.le
  exact ⟨g, n, deep, ⟨a, b, ⟨x, l, by rwa [same x (by grind only), same a (by grind only)]⟩,
    Bends.congr bends fun z _ _ => same z (by grind only),
    y, r, by rwa [same y (by grind only), same b (by grind only)]⟩, le⟩

theorem UniversalOnIntervals.locally (h : UniversalOnIntervals A p) (sub : Locally K A A') :
    UniversalOnIntervals A' p := fun f a b few => (h f a b few).locally sub

/-! ## Counts on an interval -/

theorem AtMost.on (h : AtMost A p) (D : K → Prop) : AtMostOn A D p :=
  fun f computes => ⟨f, h f computes, fun _ _ => rfl⟩

theorem Hard.outside (hard : Hard f a b p) (most : AtMost A q) (lt : q < p) :
    ¬ComputesOn A (fun x => a ≤ x ∧ x ≤ b) f := fun ⟨g, computes, same⟩ =>
  Std.lt_irrefl (Std.lt_of_lt_of_le lt ((hard g same).le (most g computes)))

theorem PiecesAtLeast.outside (least : PiecesAtLeast f p) (most : AtMost A q) (lt : q < p) :
    ¬Computes A f := fun computes =>
  Std.lt_irrefl (Std.lt_of_lt_of_le lt (least.le (most f computes)))

/-! ## Sawtooths -/

theorem Sawtooth.laps (h : Sawtooth A p) (n : Nat) (le : (n : K) ≤ p) :
    ∃ f : K → K, Computes A f ∧ IsSawtooth f n :=
  let ⟨f, _, computes, teeth, enough⟩ := h
  ⟨f, computes, teeth.mono (cast_le.1 (Std.le_trans le enough))⟩

/-- With its level foot, a sawtooth has one more piece than laps. -/
theorem IsSawtooth.hard (h : IsSawtooth f n) : Hard f (-2) n (n + 1) := fun g same => by
  cases n with
  | zero => exact Bends.pieces (a := 0) (b := 0) rfl
  | succ n =>
    exact (h.bends_with_foot.congr fun x _ _ => same x (by rw [cast_succ]; grind only)).pieces

theorem Sawtooth.with_foot (h : Sawtooth A p) (n : Nat) (le : (n : K) ≤ p) : Attains A ((n : K) + 1) :=
  (h.laps n le).imp fun f => And.imp_right fun teeth => teeth.hard f fun _ _ => rfl

theorem IsSawtooth.unique (hf : IsSawtooth f n) (hg : IsSawtooth g n) {x : K} (left : x ≤ n) :
    g x = f x := by
  induction n with
  | zero => rw [cast_zero] at left; rw [hf.1 x left, hg.1 x left]
  | succ n ih =>
    by_cases earlier : x ≤ n
    · exact ih (hf.mono (by omega)) (hg.mono (by omega)) earlier
    rw [cast_succ] at left
    clear ih
    rw [show x = n + (x - n) by grind only, hf.2 n (by omega) _ (by grind only) (by grind only),
      hg.2 n (by omega) _ (by grind only) (by grind only)]

theorem Sawtooth.computesOn (h : Sawtooth A p) (teeth : IsSawtooth f n) (le : (n : K) ≤ p) :
    ComputesOn A (fun x : K => -2 ≤ x ∧ x ≤ n) f :=
  (h.laps n le).imp fun _ => And.imp_right fun other _ hx => teeth.unique other hx.2

/-! ## Cutting a function to size -/

/-- The kinks, each once. They are all the breakpoints that are needed. -/
theorem Breaks.kinks (breaks : Breaks B f) : ∃ L : List K, L.Nodup ∧ Breaks L f ∧ ∀ p ∈ L, Kink f p := by
  suffices ∃ L : List K, L.Nodup ∧ ∀ p, p ∈ L ↔ p ∈ B ∧ Kink f p from
    this.imp fun L ⟨differ, same⟩ =>
      ⟨differ, breaks.of_kinks fun p hp kink => (same p).2 ⟨hp, kink⟩, fun p hp => ((same p).1 hp).2⟩
  clear breaks
  induction B with
  | nil => exact ⟨[], by simp⟩
  | cons q B ih =>
    obtain ⟨L, _, _⟩ := ih
    by_cases Kink f q ∧ q ∉ L
    · exact ⟨q :: L, by grind, by grind⟩
    · exact ⟨L, by grind, by grind⟩

/-- The function that goes straight on at `q`. -/
theorem Breaks.straighten (breaks : Breaks B f) (q : K) :
    ∃ g, Breaks (B.erase q) g ∧ ∀ x, x ≤ q → g x = f x := by
  obtain ⟨u, _, lt, _, near⟩ := exists_near B q
  have free : ∀ p ∈ B, p ≤ u ∨ q ≤ p := by grind only
  obtain ⟨s, t, line⟩ := breaks u q free
  refine ⟨fun x => if x ≤ q then f x else s * x + t, Breaks.mono (B := B.filter (· ≠ q)) ?_
    fun p hp => by simp at hp; exact (List.mem_erase_of_ne hp.2).2 hp.1, fun x h => if_pos h⟩
  refine Breaks.drop (p := q) (fun a b clear => ?_) (not_kink.2 ⟨u, q + 1, lt, by grind only, s, t,
    fun x l _ => by dsimp only; split; exact line x l ‹_›; rfl⟩)
  rcases clear q List.mem_cons_self with right | left
  · exact ⟨s, t, fun x _ _ => by dsimp only; split; exact line x (by grind only) ‹_›; rfl⟩
  · exact (breaks a b fun p hp => clear p (by by_cases p = q <;> simp_all)).congr
      fun x _ r => if_pos (Std.le_trans r left)

/-- On a shorter interval, a function of many pieces is one of just so many. -/
theorem Attains.cut (h : Attains A p) (n : Nat) (some : 1 ≤ n) (le : (n : K) ≤ p) :
    ∃ (f : K → K) (a b : K),
      ComputesOn A (fun x => a ≤ x ∧ x ≤ b) f ∧ Hard f a b n ∧ PiecesAtMost f n := by
  obtain ⟨f, computes, pieces⟩ := h
  obtain ⟨L, differ, breaks, kinks⟩ := computes.breaks.elim fun _ h => h.kinks
  obtain ⟨a, b, around⟩ := exists_around L
  obtain ⟨extra, length⟩ : ∃ extra, L.length + 1 = n + extra :=
    Nat.exists_eq_add_of_le ((cast_le (K := K)).1 (cast_succ (K := K) _ ▸ Std.le_trans le (pieces L breaks)))
  replace computes : ComputesOn A (fun x => x ≤ b) f := ⟨f, computes, fun _ _ => rfl⟩
  clear pieces
  induction extra generalizing f L b with
  | zero =>
    have count : (L.length : K) + 1 = n := by rw [← cast_succ, length]; rfl
    exact ⟨f, a, b, computes.imp fun _ => .imp_right fun same x hx => same x hx.2,
      fun g same => count ▸ pieces_of_kinks differ fun p hp =>
        (kinks p hp).congr (around p hp).1 (around p hp).2 same, L, breaks, count ▸ Std.le_refl _⟩
  | succ extra ih =>
    obtain ⟨q, mem, last⟩ := exists_greatest (L := L) (by rintro rfl; simp at length; omega)
    obtain ⟨g, fewer, same⟩ := breaks.straighten q
    have inside (p) (hp : p ∈ L.erase q) : a < p ∧ p < q := by
      obtain ⟨ne, hp⟩ := differ.mem_erase_iff.1 hp
      exact ⟨(around p hp).1, Std.lt_of_le_of_ne (last p hp) ne⟩
    exact ih g (L.erase q) (differ.erase q) fewer (fun p hp =>
      (kinks p (List.mem_of_mem_erase hp)).congr (inside p hp).1 (inside p hp).2 fun x hx => same x hx.2)
      q inside (by rw [List.length_erase_of_mem mem]; omega)
      (computes.imp fun _ => .imp_right fun alike x hx =>
        (alike x (Std.le_trans hx (Std.le_of_lt (around q mem).2))).trans (same x hx).symm)

end Depthsep
