import Depthsep.Measures
/-! One block again and again. It acts linearly on the tally of corners, and each turn is a kink. -/
namespace Depthsep
open Fractions
noncomputable section
variable {K : Type} [OrderedField K] {f g : K → K} {x y u v : K}

/-- The values at a vertex and at its two neighbours. -/
structure Corner where
  (before here after : Rat)
  deriving DecidableEq

/-- From `u` to `v`, `f` runs straight from the value `a` to the value `b`. -/
def Edge (f : K → K) (u v : K) (a b : Rat) : Prop :=
  u < v ∧ AffineOn f u v ∧ f u = ofRat a ∧ f v = ofRat b

/-- `f` has these corners, in order, from `x` to `y`. -/
def Corners (f : K → K) : List Corner → K → K → Prop
  | [], x, y => x ≤ y
  | c :: rest, x, y => ∃ u v w, x ≤ u ∧ Edge f u v c.before c.here ∧ Edge f v w c.here c.after ∧
    Corners f rest v y

variable {cs ds : List Corner} {a b : Rat}

theorem Corners.mono (h : Corners f cs x y) (le : u ≤ x) : Corners f cs u y := by
  cases cs
  · exact Std.le_trans le h
  · exact h.imp fun _ => .imp fun _ => .imp fun _ => .imp_left (Std.le_trans le)

theorem Corners.append (first : Corners f cs u x) (second : Corners f ds x y) :
    Corners f (cs ++ ds) u y := by
  induction cs generalizing u with
  | nil => exact second.mono first
  | cons c cs ih =>
    obtain ⟨u, v, w, le, left, right, rest⟩ := first
    exact ⟨u, v, w, le, left, right, ih rest⟩

theorem Corners.flatMap {image : Corner → List Corner} (h : Corners f cs x y)
    (each : ∀ c u v w, Edge f u v c.before c.here → Edge f v w c.here c.after → Corners g (image c) u v) :
    Corners g (cs.flatMap image) x y := by
  induction cs generalizing x with
  | nil => exact h
  | cons c cs ih =>
    obtain ⟨u, v, w, le, left, right, rest⟩ := h
    exact ((each c u v w left right).mono le).append (ih rest)

def Passes (a b p : Rat) : Prop := a < p ∧ p < b ∨ b < p ∧ p < a

instance {p : Rat} : Decidable (Passes a b p) := by unfold Passes; infer_instance

theorem Edge.split {p : Rat} (h : Edge f u v a b) (passes : Passes a b p) :
    ∃ m, Edge f u m a p ∧ Edge f m v p b := by
  obtain ⟨lt, affine, start, stop⟩ := h
  obtain ⟨s, t, _, _, onto⟩ := affine.lap (lo := ofRat p) (hi := ofRat p) lt (Std.le_refl _)
    (by simp only [Across, start, stop, ofRat_lt]; exact passes.imp_right .symm)
  obtain ⟨l, r, value⟩ := onto _ (Std.le_refl _) (Std.le_refl _)
  exact ⟨_, ⟨l, affine.mono (Std.le_refl _) (Std.le_of_lt r), start, value⟩,
    r, affine.mono (Std.le_of_lt l) (Std.le_refl _), value, stop⟩

/-- The same stretch, with a vertex where it passes the value `p`. -/
def Corner.split (p : Rat) (c : Corner) : List Corner :=
  let next := if Passes c.here c.after p then p else c.after
  if Passes c.before c.here p then [⟨c.before, p, c.here⟩, ⟨p, c.here, next⟩]
  else [⟨c.before, c.here, next⟩]

theorem Corners.split (h : Corners f cs x y) (p : Rat) : Corners f (cs.flatMap (·.split p)) x y :=
  h.flatMap fun c u v w left right => by
    obtain ⟨z, next⟩ : ∃ z, Edge f v z c.here (if Passes c.here c.after p then p else c.after) := by
      split
      · exact (right.split ‹_›).imp fun _ h => h.1
      · exact ⟨w, right⟩
    unfold Corner.split
    generalize (if Passes c.here c.after p then p else c.after) = q at next
    split
    · obtain ⟨m, first, second⟩ := left.split ‹_›
      exact ⟨u, m, v, Std.le_refl _, first, second, m, v, z, Std.le_refl _, second, next, Std.le_refl _⟩
    · exact ⟨u, v, z, Std.le_refl _, left, next, Std.le_refl _⟩

def Polyline.isStraight (P : Polyline) (a b : Rat) : Bool :=
  P.isLine (P.after (min a b)).line (some (min a b)) (some (max a b))

theorem Edge.comp {P : Polyline} (h : Edge f u v a b) (fits : P.Fits g none)
    (straight : P.isStraight a b) : Edge (fun x => g (f x)) u v (P.value a) (P.value b) := by
  obtain ⟨lt, ⟨s, t, line⟩, start, stop⟩ := h
  refine ⟨lt, ?_, by simp only [start]; exact (fits.after from_none).value,
    by simp only [stop]; exact (fits.after from_none).value⟩
  unfold Polyline.isStraight at straight
  generalize (P.after (min a b)).line = l at straight
  refine ⟨ofRat l.slope * s, ofRat l.slope * t + ofRat l.intercept, fun x left right => ?_⟩
  have ends (c) (h : c = a ∨ c = b) : (ofRat (min a b) : K) ≤ ofRat c ∧ (ofRat c : K) ≤ ofRat (max a b) := by
    simp only [ofRat_le]; clear line; grind
  have ha := ends a (.inl rfl)
  have hb := ends b (.inr rfl)
  rw [← start, line u (Std.le_refl _) (Std.le_of_lt lt)] at ha
  rw [← stop, line v (Std.le_of_lt lt) (Std.le_refl _)] at hb
  have inside : ofRat (min a b) ≤ s * x + t ∧ s * x + t ≤ ofRat (max a b) := by
    have := @mul_nonneg K _ s (x - u)
    have := @mul_nonneg K _ s (v - x)
    have := @mul_nonneg K _ (-s) (x - u)
    have := @mul_nonneg K _ (-s) (v - x)
    clear ends line start stop straight
    generalize (ofRat (min a b) : K) = lo, (ofRat (max a b) : K) = hi at ha hb ⊢
    grind only
  simp only [line x left right, fits.isLine straight (from_some.2 inside.1) (upTo_some.2 inside.2), Line.at]
  clear ends line start stop straight
  grind only

def Corner.splitAll (c : Corner) : List Rat → List Corner
  | [] => [c]
  | p :: rest => (c.splitAll rest).flatMap (·.split p)

/-- What a block makes of a vertex and of the edge to its left. -/
def Corner.image (P : Polyline) (c : Corner) : List Corner :=
  (c.splitAll P.breaks).flatMap fun d =>
    if P.isStraight d.before d.here ∧ P.isStraight d.here d.after
    then [⟨P.value d.before, P.value d.here, P.value d.after⟩] else []

theorem Corners.comp {P : Polyline} (h : Corners f cs x y) (fits : P.Fits g none) :
    Corners (fun x => g (f x)) (cs.flatMap (·.image P)) x y := h.flatMap fun c u v w left right => by
  have all (points : List Rat) : Corners f (c.splitAll points) u v := by
    induction points with
    | nil => exact ⟨u, v, w, Std.le_refl _, left, right, Std.le_refl _⟩
    | cons p _ ih => exact ih.split p
  refine (all _).flatMap fun d u v w left right => ?_
  split <;> rename_i straight
  · exact ⟨u, v, w, Std.le_refl _, left.comp fits straight.1, right.comp fits straight.2, Std.le_refl _⟩
  · exact Std.le_of_lt left.1

/-- Whether the function changes there between rising, falling and level. -/
def Corner.isTurn (c : Corner) : Bool :=
  ¬((c.before < c.here ↔ c.here < c.after) ∧ (c.here < c.before ↔ c.after < c.here))

theorem Corner.kink {c : Corner} {w : K} (left : Edge f u v c.before c.here)
    (right : Edge f v w c.here c.after) (turn : c.isTurn) : Kink f v := fun a b l r affine => by
  obtain ⟨uv, first, hu, hv⟩ := left
  obtain ⟨vw, second, _, hw⟩ := right
  obtain ⟨m, _, _, _⟩ : ∃ m, a ≤ m ∧ u ≤ m ∧ m < v := ⟨maximum a u, by grind only [maximum]⟩
  obtain ⟨n, _, _, _⟩ : ∃ n, n ≤ b ∧ n ≤ w ∧ v < n := ⟨minimum b w, by grind only [minimum]⟩
  obtain ⟨s, t, line⟩ := (first.glue (affine.mono (u := m) (v := n) ‹_› ‹_›) ‹_› ‹_›
    (Std.le_of_lt ‹_›)).glue second (Std.le_of_lt uv) ‹_› ‹_›
  rw [line _ (by grind only) (by grind only)] at hu hv hw
  apply of_decide_eq_true turn
  simp only [← ofRat_lt (K := K), ← hu, ← hv, ← hw]
  have signs (u v : K) (lt : u < v) :
      (s * u + t < s * v + t ↔ 0 < s) ∧ (s * v + t < s * u + t ↔ s < 0) := by
    have := @mul_neg_iff K _ s (v - u)
    have := @mul_neg_iff K _ s (u - v)
    clear line hu hv hw turn
    grind only
  simp only [signs u v uv, signs v w vw, and_self]

theorem Corners.pieces (h : Corners f cs x y) : PiecesAtLeast f ((cs.countP (·.isTurn) : K) + 1) := by
  suffices ∃ L : List K, L.length = cs.countP (·.isTurn) ∧ L.Nodup ∧ ∀ p ∈ L, x < p ∧ Kink f p from
    let ⟨_, length, differ, kinks⟩ := this
    length ▸ pieces_of_kinks differ fun p hp => (kinks p hp).2
  induction cs generalizing x with
  | nil => exact ⟨[], rfl, by simp, by simp⟩
  | cons c cs ih =>
    obtain ⟨u, v, w, le, left, right, rest⟩ := h
    obtain ⟨L, length, differ, kinks⟩ := ih rest
    have lt := Std.lt_of_le_of_lt le left.1
    have later (p) (hp : p ∈ L) := (kinks p hp).imp_left (Std.lt_trans lt)
    by_cases turn : c.isTurn
    · exact ⟨v :: L, by simp [turn, length],
        List.nodup_cons.2 ⟨fun mem => Std.lt_irrefl (kinks v mem).1, differ⟩,
        List.forall_mem_cons.2 ⟨⟨lt, Corner.kink left right turn⟩, later⟩⟩
    · exact ⟨L, by simp [turn, length], differ, later⟩

/-! ## The tally -/

/-- The sum of the weights, each times its count. The first count is `counts place`. -/
def weigh (counts : Nat → Nat) : List Nat → (place : Nat) → Nat
  | [], _ => 0
  | w :: rest, place => w * counts place + weigh counts rest (place + 1)

theorem weigh_le (weight : Corner → Nat) {counts : Nat → Nat} {listed : List Corner} {place : Nat}
    (differ : listed.Nodup) (has : ∀ n c, listed[n]? = some c → counts (place + n) ≤ cs.count c) :
    weigh counts (listed.map weight) place ≤ (cs.map weight).sum := by
  induction listed generalizing cs place with
  | nil => exact Nat.zero_le _
  | cons c listed ih =>
    obtain ⟨new, differ⟩ := List.nodup_cons.1 differ
    have rest := ih (cs := cs.filter (· ≠ c)) (place := place + 1) differ fun n d listed => by
      rw [List.count_filter (by simp; rintro rfl; exact new (List.mem_of_getElem? listed)),
        Nat.add_right_comm]
      exact has (n + 1) d listed
    have first := Nat.mul_le_mul_left (weight c) (has 0 c rfl)
    have total (cs : List Corner) :
        (cs.map weight).sum = weight c * cs.count c + ((cs.filter (· ≠ c)).map weight).sum := by
      induction cs with
      | nil => rfl
      | cons d cs ih => by_cases same : d = c <;> simp [same, ih, Nat.mul_succ] <;> omega
    rw [total]
    exact Nat.add_le_add first rest

/-- A start, a block, the corners that are counted, and how many of each come from where. -/
structure Iteration where
  (start block : Weights)
  /-- An interval that holds the breakpoints of the start. -/
  (low high : Rat)
  corners : List Corner
  first : List Nat
  matrix : List (List Nat)
  turns : List Nat

def Iteration.check (T : Iteration) (A B : Architecture) : Bool :=
  let atFirst := Corner.image (T.start.program A).polyline ⟨T.low, T.high, T.high + 1⟩
  let P := (T.block.program B).polyline
  T.start.fit A ∧ T.block.fit B ∧ T.low < T.high ∧ T.corners.Nodup ∧
    T.first = T.corners.map atFirst.count ∧
    T.matrix = T.corners.map (fun new => T.corners.map fun old => (old.image P).count new) ∧
    T.turns = T.corners.map fun c => if c.isTurn then 1 else 0

theorem iterate (kind : Kind) (σ : Activation) (L : List Layer) (d : Nat) (l : Layer) (T : Iteration)
    (check : T.check ⟨kind, σ, L⟩ ⟨kind, σ, layers d fun _ => l⟩) (times : Nat) (p : K)
    (Invariant : Nat → (Nat → Nat) → Prop) (start : Invariant 0 fun n => T.first.getD n 0)
    (step : ∀ j counts, Invariant j counts →
      Invariant (j + 1) fun n => weigh counts (T.matrix.getD n []) 0)
    (enough : ∀ counts, Invariant times counts → p ≤ (weigh counts T.turns 0 : K) + 1) :
    Attains ⟨kind, σ, L ++ layers (d * times) fun _ => l⟩ p := by
  obtain ⟨fit, fit', lt, differ, first, matrix, turns⟩ := of_decide_eq_true check
  obtain ⟨f, computes, runs⟩ := Weights.sound (K := K) fit
  obtain ⟨g, block, runs'⟩ := Weights.sound (K := K) fit'
  suffices ∀ j, ∃ (F : K → K) (cs : List Corner) (counts : Nat → Nat) (x y : K),
      Computes ⟨kind, σ, L ++ layers (d * j) fun _ => l⟩ F ∧ Corners F cs x y ∧ Invariant j counts ∧
      ∀ n c, T.corners[n]? = some c → counts (0 + n) ≤ cs.count c by
    obtain ⟨F, cs, counts, _, _, computes, corners, holds, has⟩ := this times
    refine ⟨F, computes, corners.pieces.mono (Std.le_trans (enough _ holds) ?_)⟩
    have le := weigh_le (fun c => if c.isTurn then 1 else 0) differ has
    have sum (cs : List Corner) : (cs.map fun c => if c.isTurn then 1 else 0).sum = cs.countP (·.isTurn) := by
      induction cs <;> simp_all only [List.map, List.sum_nil, List.countP_nil, List.sum_cons, List.countP_cons, Nat.add_comm]
    rw [← turns, sum] at le
    simpa only [cast_succ] using (cast_le (K := K)).2 (Nat.succ_le_succ le)
  intro j
  induction j with
  | zero =>
    have edge (a b : Rat) (lt : a < b) : Edge (fun x : K => x) (ofRat a) (ofRat b) a b :=
      ⟨ofRat_lt.2 lt, breaks_id (B := []) _ _ (by simp), rfl, rfl⟩
    have line : Corners (fun x : K => x) [⟨T.low, T.high, T.high + 1⟩] (ofRat T.low) (ofRat T.high) :=
      ⟨_, _, _, Std.le_refl _, edge _ _ lt, edge _ _ ((by grind only : ∀ a : Rat, a < a + 1) _), Std.le_refl _⟩
    exact ⟨f, _, _, _, _, by simpa [layers] using computes, line.comp runs.fits, start,
      fun n c listed => by simp [first, listed]⟩
  | succ j ih =>
    obtain ⟨F, cs, counts, x, y, computes, corners, holds, has⟩ := ih
    refine ⟨_, _, _, x, y, ?_, corners.comp runs'.fits, step j counts holds, fun n c listed => ?_⟩
    · rw [Nat.mul_succ, layers_add, ← List.append_assoc]
      exact computes.comp block
    · simpa [matrix, listed, List.count_flatMap, Function.comp_def] using
        weigh_le (fun old => (old.image (T.block.program ⟨kind, σ, layers d fun _ => l⟩).polyline).count c) differ has

end
end Depthsep
