import Depthsep.Slopes
/-! The rule `tally`: counts are sums over the points, and a piece has one zero at most. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {P Q : K → Prop} {L : List K} {f g : K → K}

/-- Only finitely many points have the property. -/
def Few (P : K → Prop) : Prop := ∃ L : List K, ∀ x, P x → x ∈ L

theorem Few.mono (h : Few Q) (each : ∀ x, P x → Q x) : Few P :=
  Exists.imp (fun _ h x hx => h x (each x hx)) h

theorem Few.or (hP : Few P) (hQ : Few Q) : Few fun x => P x ∨ Q x :=
  let ⟨L, hL⟩ := hP
  let ⟨M, hM⟩ := hQ
  ⟨L ++ M, fun x h => List.mem_append.2 (h.imp (hL x) (hM x))⟩

theorem Few.listed (h : Few P) : ∃ L : List K, L.Nodup ∧ ∀ x, x ∈ L ↔ P x := by
  obtain ⟨L, all⟩ := h
  induction L generalizing P with
  | nil => exact ⟨[], .nil, fun x => ⟨nofun, all x⟩⟩
  | cons a L ih =>
    obtain ⟨M, differ, listed⟩ := ih (P := fun x => P x ∧ x ≠ a)
      fun x h => (List.mem_cons.1 (all x h.1)).resolve_left h.2
    clear ih all
    by_cases P a
    · exact ⟨a :: M, by simp [differ, listed], by simp only [List.mem_cons, listed]; grind only⟩
    · exact ⟨M, differ, by simp only [listed]; grind only⟩

theorem count_eq (differ : L.Nodup) (listed : ∀ x, x ∈ L ↔ P x) : count P = L.length := by
  obtain ⟨distinct, chosen⟩ :=
    epsilon_spec (p := fun L : List K => L.Nodup ∧ ∀ x, x ∈ L ↔ P x) ⟨L, differ, listed⟩
  exact Nat.le_antisymm (distinct.length_le_of_subset fun x h => (listed x).2 ((chosen x).1 h))
    (differ.length_le_of_subset fun x h => (chosen x).2 ((listed x).1 h))

/-- A property of few points, with the weight that each of them has in a mix of counts. -/
structure Weighted (K : Type) where
  weight : K
  test : K → Prop
  few : Few test

/-- What `x` adds to the mix is not negative, with the `total` of some further terms. -/
def Adds (x total : K) : List (Weighted K) → Prop
  | [] => 0 ≤ total
  | term :: rest => ∀ v, (term.test x → v = term.weight) → (¬term.test x → v = 0) → Adds x (total + v) rest

noncomputable def mixOfCounts : List (Weighted K) → K
  | [] => 0
  | term :: rest => term.weight * (count term.test : K) + mixOfCounts rest

/-- A mix of counts is not negative if no point adds something negative to it. -/
theorem tally (terms : List (Weighted K)) (each : ∀ x, Adds x 0 terms) : 0 ≤ mixOfCounts terms := by
  have few : Few fun x => ∃ term ∈ terms, term.test x :=
    let ⟨points, all⟩ := axiomOfChoice fun term : Weighted K => term.few
    ⟨terms.flatMap points, fun x h => List.mem_flatMap.2 (h.imp fun term => .imp_right (all term x))⟩
  obtain ⟨L, differ, listed⟩ := few.listed
  suffices ∀ total : K → K, (∀ x, Adds x (total x) terms) → 0 ≤ (L.map total).sum + mixOfCounts terms by
    have := this _ each
    have zero (L : List K) : (L.map fun _ => (0 : K)).sum = 0 := by
      clear this each listed
      induction L with
      | nil => rfl
      | cons _ _ ih => rw [List.map_cons, List.sum_cons, ih]; grind only
    rw [zero] at this
    clear listed each zero
    grind only
  replace listed (term) (mem : term ∈ terms) (x) (h : term.test x) := (listed x).2 ⟨term, mem, h⟩
  clear each few
  induction terms with
  | nil =>
    intro total each
    clear differ listed
    induction L with
    | nil => simp only [mixOfCounts, List.map_nil, List.sum_nil]; grind only
    | cons x L ih => have : 0 ≤ total x := each x; rw [List.map_cons, List.sum_cons]; grind only
  | cons term terms ih =>
    intro total each
    obtain ⟨first, rest⟩ := List.forall_mem_cons.1 listed
    have more := ih rest _ fun x => each x (if term.test x then term.weight else 0) (if_pos ·) (if_neg ·)
    rw [mixOfCounts, count_eq (L := L.filter (term.test ·)) (differ.filter _) fun x => by simpa using first x]
    suffices (L.map fun x => total x + if term.test x then term.weight else 0).sum =
        (L.map total).sum + term.weight * ((L.filter (term.test ·)).length : K) by
      clear ih first rest listed each
      grind only
    clear ih first rest differ listed each more
    induction L with
    | nil => simp only [List.filter_nil, List.length_nil, cast_zero, List.map_nil, List.sum_nil]; grind only
    | cons x L ih =>
      simp only [List.map_cons, List.sum_cons, ih]
      by_cases h : term.test x <;> simp [h, cast_succ] <;> grind only

/-- The pieces of `f`, numbered by how many kinks lie before them, with the line of each. -/
structure Numbering (f : K → K) where
  before : K → Nat
  after : K → Nat
  rise : Nat → K
  offset : Nat → K
  bounded : ∀ x, after x ≤ breakCount f
  ordered : ∀ x y, x < y → after x ≤ before y
  step : ∀ x, before x ≤ after x ∧ (slope (-1) f x ≠ slope 1 f x → before x < after x)
  left : ∀ x, slope (-1) f x = rise (before x) ∧ f x = rise (before x) * x + offset (before x)
  right : ∀ x, slope 1 f x = rise (after x) ∧ f x = rise (after x) * x + offset (after x)
  last : ∃ a, ∀ x, a ≤ x → before x = breakCount f
  few : Few fun x => slope (-1) f x ≠ slope 1 f x

theorem countP_lt {p q : K → Bool} (each : ∀ x, p x → q x) {a : K} (mem : a ∈ L) (new : ¬p a ∧ q a) :
    L.countP p < L.countP q := by
  obtain ⟨s, t, rfl⟩ := List.append_of_mem mem
  have := List.countP_mono_left (l := s) fun x _ => each x
  have := List.countP_mono_left (l := t) fun x _ => each x
  simp [new.1, new.2]
  omega

theorem PiecewiseLinear.numbering (h : PiecewiseLinear f) : Nonempty (Numbering f) := by
  have ⟨B, breaks⟩ := h
  have few : Few fun x => slope (-1) f x ≠ slope 1 f x :=
    ⟨B, fun x differ => ((h.slopes x).kink.2 differ).mem breaks⟩
  obtain ⟨L, differ, listed⟩ := few.listed
  have total : breakCount f = L.length := count_eq differ listed
  replace breaks : Breaks L f := breaks.of_kinks fun p _ kink => (listed p).2 ((h.slopes p).kink.1 kink)
  let before (x : K) := L.countP (· < x)
  let after (x : K) := L.countP (· ≤ x)
  have step (x) : before x ≤ after x := List.countP_mono_left (by simp; grind only)
  obtain ⟨line, follows⟩ := axiomOfChoice (r := fun i (line : K × K) =>
      ∀ x, before x ≤ i → i ≤ after x → f x = line.1 * x + line.2) fun i => by
    obtain ⟨s, t, line⟩ := breaks.line_on (S := fun x => before x ≤ i ∧ i ≤ after x)
      fun x y hx hy p mem => byContradiction fun inside => by
        have : after x < before y := countP_lt (by simp; grind only) mem (by simp; grind only)
        omega
    exact ⟨(s, t), fun x l r => line x x x ⟨l, r⟩ ⟨l, r⟩ (Std.le_refl x) (Std.le_refl x)⟩
  have slopes (x) : HasSlopes f x (line (before x)).1 (line (after x)).1 := by
    obtain ⟨u, v, hu, hv, near⟩ := exists_near L x
    refine .of_lines hu hv (fun y _ _ => follows _ y ?_ ?_) fun y _ _ => follows _ y ?_ ?_
    all_goals
      refine List.countP_mono_left fun p mem => ?_
      have := near p mem
      simp only [decide_eq_true_eq]
      clear near follows step listed
      grind only
  obtain ⟨a, above⟩ := exists_above L
  exact ⟨before, after, fun i => (line i).1, fun i => (line i).2, fun _ => total ▸ List.countP_le_length,
    fun x y _ => List.countP_mono_left (by simp only [decide_eq_true_eq]; exact fun _ _ h => Std.lt_of_le_of_lt h ‹_›),
    fun x => ⟨step x, fun kink => countP_lt (by simp; exact fun _ => Std.le_of_lt) ((listed x).2 kink)
      (by simp [Std.lt_irrefl])⟩,
    fun x => ⟨(slopes x).eq.1, follows _ x (Nat.le_refl _) (step x)⟩,
    fun x => ⟨(slopes x).eq.2, follows _ x (step x) (Nat.le_refl _)⟩,
    ⟨a, fun x le => total ▸ List.countP_eq_length.2 fun p mem =>
      decide_eq_true (Std.lt_of_lt_of_le (above p mem) le)⟩, few⟩

/-- The points at which `f` bends, or a sloped piece on their left takes one of the `levels`. -/
theorem Numbering.meets (N : Numbering f) (levels : List K) :
    ∃ L : List K, L.length = (breakCount f + 1) * levels.length ∧
      ∀ x, f x ∈ levels → slope (-1) f x ≠ 0 → x ∈ L := by
  refine ⟨(List.range (breakCount f + 1)).flatMap fun i => levels.map fun y => (y - N.offset i) / N.rise i,
    by simp [List.map_const'], fun x mem sloped => List.mem_flatMap.2 ⟨N.before x,
      List.mem_range.2 (by have := N.bounded x; have := (N.step x).1; omega),
      List.mem_map.2 ⟨_, mem, ?_⟩⟩⟩
  obtain ⟨rise, line⟩ := N.left x
  rw [rise] at sloped
  rw [line]
  grind only

theorem PiecewiseLinear.few (h : PiecewiseLinear f) : Few (Notable f) :=
  let ⟨N⟩ := h.numbering
  let ⟨L, _, all⟩ := N.meets [0]
  N.few.or ⟨L, fun x h => all x (List.mem_singleton.2 h.1) h.2⟩

/-- Where a sloped piece of `g` meets a breakpoint of `f`. -/
def Hits (f g : K → K) (x : K) : Prop :=
  slope (-1) g x = slope 1 g x ∧ slope 1 g x ≠ 0 ∧ slope (-1) f (g x) ≠ slope 1 f (g x)

/-- Each piece of the inner function meets each breakpoint of the outer once at most. -/
theorem PiecewiseLinear.hits (outer : PiecewiseLinear f) (inner : PiecewiseLinear g) :
    Few (Hits f g) ∧ (count (Hits f g) : K) ≤ (breakCount g + 1) * breakCount f := by
  obtain ⟨N⟩ := inner.numbering
  obtain ⟨M⟩ := outer.numbering
  obtain ⟨kinks, differ, listed⟩ := M.few.listed
  obtain ⟨L, length, all⟩ := N.meets kinks
  have among (x) (h : Hits f g x) : x ∈ L := all x ((listed _).2 h.2.2) (h.1 ▸ h.2.1)
  obtain ⟨H, distinct, hits⟩ := Few.listed ⟨L, among⟩
  refine ⟨⟨L, among⟩, ?_⟩
  rw [← cast_succ, ← cast_mul, cast_le, count_eq distinct hits,
    show breakCount f = _ from count_eq differ listed, ← length]
  exact distinct.length_le_of_subset fun x h => among x ((hits x).1 h)

/-- A piece is zero throughout, or has one zero at most. -/
theorem PiecewiseLinear.roots (h : PiecewiseLinear f) :
    (rootCount f : K) + flatCount f ≤ breakCount f + 1 := by
  obtain ⟨N⟩ := h.numbering
  obtain ⟨A, differA, ends⟩ := (h.few.mono (P := fun x => f x = 0 ∧ slope (-1) f x ≠ 0) fun _ => .inr).listed
  obtain ⟨B, differB, starts⟩ := (N.few.mono
    (P := fun x => f x = 0 ∧ slope 1 f x ≠ 0 ∧ slope (-1) f x ≠ slope 1 f x) fun _ h => h.2.2).listed
  obtain ⟨C, differC, flats⟩ := (N.few.mono (P := fun x => f x = 0 ∧ slope (-1) f x = 0 ∧ slope 1 f x ≠ 0)
    fun _ h => h.2.1 ▸ h.2.2.symm).listed
  obtain ⟨D, length, differD, far⟩ : ∃ D : List Nat,
      D.length = (if ∃ a, ∀ x, a ≤ x → f x = 0 then 1 else 0) ∧ D.Nodup ∧
      ∀ i ∈ D, i = breakCount f ∧ N.rise i = 0 := by
    split
    case isFalse => exact ⟨[], rfl, .nil, nofun⟩
    obtain ⟨a, zero⟩ := ‹∃ a, ∀ x, a ≤ x → f x = 0›
    obtain ⟨b, last⟩ := N.last
    obtain ⟨x, above⟩ := exists_above [a, b]
    have ha := above a (by simp)
    refine ⟨[_], rfl, by simp, List.forall_mem_singleton.2 ⟨rfl, ?_⟩⟩
    rw [← last x (Std.le_of_lt (above b (by simp))), ← (N.left x).1]
    exact (HasSlopes.of_lines (v := x + 1) (l := 0) (r := 0) (a := 0) (b := 0) ha (by grind only)
      (fun y l _ => (zero y l).trans (by grind only))
      fun y l _ => (zero y (Std.le_trans (Std.le_of_lt ha) l)).trans (by grind only)).eq.1
  rw [← cast_add, ← cast_succ, cast_le, rootCount, flatCount, count_eq differA ends,
    count_eq differB starts, count_eq differC flats, ← length]
  have one (i) (x y : K) (hx : N.rise i ≠ 0 ∧ N.rise i * x + N.offset i = 0)
      (hy : N.rise i ≠ 0 ∧ N.rise i * y + N.offset i = 0) : x = y := by
    clear ends starts flats far length
    grind only
  have hA (x) (mem : x ∈ A) := (ends x).1 mem
  have hB (x) (mem : x ∈ B) := (starts x).1 mem
  have rootA (x) (mem : x ∈ A) := And.intro ((N.left x).1 ▸ (hA x mem).2) ((N.left x).2 ▸ (hA x mem).1)
  have rootB (x) (mem : x ∈ B) :=
    And.intro ((N.right x).1 ▸ (hB x mem).2.1) ((N.right x).2 ▸ (hB x mem).1)
  have hC (x) (mem : x ∈ C) : N.rise (N.before x) = 0 ∧ N.before x < N.after x :=
    let ⟨_, flat, sloped⟩ := (flats x).1 mem
    ⟨(N.left x).1 ▸ flat, (N.step x).2 (flat ▸ sloped.symm)⟩
  have mapped {L : List K} (piece : K → Nat) (differ : L.Nodup)
      (once : ∀ x ∈ L, ∀ y ∈ L, piece x = piece y → x = y) : (L.map piece).Nodup :=
    List.pairwise_map.2 (differ.imp_of_mem fun hx hy ne same => ne (once _ hx _ hy same))
  have distinct : ((A.map N.before ++ B.map N.after) ++ (C.map N.before ++ D)).Nodup := by
    simp only [List.nodup_append, List.forall_mem_append, List.forall_mem_map]
    refine ⟨⟨mapped _ differA fun x hx y hy same => one _ x y (rootA x hx) (same ▸ rootA y hy),
      mapped _ differB fun x hx y hy same => one _ x y (rootB x hx) (same ▸ rootB y hy),
      fun x hx y hy same => ?_⟩, ⟨mapped _ differC fun x hx y hy same => ?_, differD,
      fun x hx i hi same => ?_⟩,
      fun x hx => ⟨fun y hy same => (rootA x hx).1 (same ▸ (hC y hy).1),
        fun i hi same => (rootA x hx).1 (same ▸ (far i hi).2)⟩,
      fun x hx => ⟨fun y hy same => (rootB x hx).1 (same ▸ (hC y hy).1),
        fun i hi same => (rootB x hx).1 (same ▸ (far i hi).2)⟩⟩
    · obtain rfl := one _ x y (rootA x hx) (same ▸ rootB y hy)
      exact Nat.ne_of_lt ((N.step x).2 (hB x hy).2.2) same
    · have := (hC x hx).2
      have := (hC y hy).2
      exact Std.le_antisymm (Std.not_lt.1 fun lt => by have := N.ordered y x lt; omega)
        (Std.not_lt.1 fun lt => by have := N.ordered x y lt; omega)
    · have := (hC x hx).2
      have := N.bounded x
      have := (far i hi).1
      omega
  have bounded (x) : N.before x < breakCount f + 1 ∧ N.after x < breakCount f + 1 := by
    have := N.bounded x
    have := (N.step x).1
    omega
  have := distinct.length_le_of_subset (l₂ := List.range (breakCount f + 1)) <| by
    simp only [List.subset_def, List.forall_mem_append, List.forall_mem_map, List.mem_range]
    exact ⟨⟨fun x _ => (bounded x).1, fun x _ => (bounded x).2⟩, fun x _ => (bounded x).1,
      fun i hi => Nat.lt_succ_of_le (Nat.le_of_eq (far i hi).1)⟩
  simp only [List.length_append, List.length_map, List.length_range] at this
  exact this

/-! The counts of one given function. -/

def Rising : List K → Prop
  | a :: b :: rest => a < b ∧ Rising (b :: rest)
  | _ => True

/-- The property holds at these points alone. -/
theorem count_exactly (L : List K) (P : K → Prop) (rising : Rising L)
    (same : ∀ x, (P x → L.foldr (x = · ∨ ·) False) ∧ (L.foldr (x = · ∨ ·) False → P x)) :
    count P = L.length := by
  have mem (x : K) (L : List K) : x ∈ L ↔ L.foldr (x = · ∨ ·) False := by induction L <;> simp [*]
  refine count_eq (List.Pairwise.imp (R := (· < ·)) Std.ne_of_lt ?_)
    fun x => (mem x L).trans ⟨(same x).2, (same x).1⟩
  clear same
  induction L with
  | nil => exact .nil
  | cons a L ih =>
    obtain _ | ⟨b, L⟩ := L
    · simp
    have later := ih rising.2
    exact .cons (List.forall_mem_cons.2
      ⟨rising.1, fun c mem => Std.lt_trans rising.1 (List.rel_of_pairwise_cons later mem)⟩) later

theorem flatCount_of_zero (a : K) (h : ∀ x, a ≤ x → f x = 0) :
    flatCount f = count (fun x => f x = 0 ∧ slope (-1) f x = 0 ∧ slope 1 f x ≠ 0) + 1 := by
  rw [flatCount, if_pos ⟨a, h⟩]

theorem flatCount_of_nonzero (a : K) (h : ∀ x, a ≤ x → f x ≠ 0) :
    flatCount f = count (fun x => f x = 0 ∧ slope (-1) f x = 0 ∧ slope 1 f x ≠ 0) + 0 := by
  rw [flatCount, if_neg fun ⟨b, zero⟩ => (Std.le_total (a := a) (b := b)).elim
    (fun le => h b le (zero b (Std.le_refl b))) fun le => h a (Std.le_refl a) (zero a le)]

end Depthsep
