import Depthsep.Numbers
/-! Breakpoints: what sums and maxima do to them, and how bends force them. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {B C : List K} {f g : K → K} {a b u v : K}

theorem AffineOn.mono (h : AffineOn f a b) (left : a ≤ u) (right : v ≤ b) : AffineOn f u v := by
  obtain ⟨s, t, h⟩ := h
  exact ⟨s, t, by grind⟩

theorem AffineOn.congr (h : AffineOn f u v) (same : ∀ x, u ≤ x → x ≤ v → g x = f x) :
    AffineOn g u v := by
  obtain ⟨s, t, h⟩ := h
  exact ⟨s, t, fun x l r => (same x l r).trans (h x l r)⟩

theorem affineOn_of_le (h : v ≤ u) : AffineOn f u v := ⟨0, f u, by grind⟩

theorem AffineOn.add (w : K) (hf : AffineOn f u v) (hg : AffineOn g u v) :
    AffineOn (fun x => w * f x + g x) u v := by
  obtain ⟨s, t, hf⟩ := hf
  obtain ⟨s', t', hg⟩ := hg
  exact ⟨w * s + s', w * t + t', fun x l r => by simp only [hf x l r, hg x l r]; grind⟩

/-- Two lines that meet twice are the same. -/
theorem same_line {s t s' t' : K} (h : u < v) (hu : s * u + t = s' * u + t')
    (hv : s * v + t = s' * v + t') : s = s' ∧ t = t' := by
  have : u ≠ v := by grind
  grind

/-- Affine stretches that overlap make one. -/
theorem AffineOn.glue (left : AffineOn f a v) (right : AffineOn f u b) (hau : a ≤ u) (huv : u < v)
    (hvb : v ≤ b) : AffineOn f a b := by
  obtain ⟨s, t, left⟩ := left
  obtain ⟨s', t', right⟩ := right
  obtain ⟨rfl, rfl⟩ := same_line huv
    ((left u hau (by grind)).symm.trans (right u (by grind) (by grind)))
    ((left v (by grind) (by grind)).symm.trans (right v (by grind) hvb))
  exact ⟨s, t, fun x l r => if h : x ≤ v then left x l h else right x (by grind) r⟩

theorem Breaks.mono (h : Breaks B f) (more : ∀ p ∈ B, p ∈ C) : Breaks C f :=
  fun u v free => h u v fun p hp => free p (more p hp)

theorem Breaks.congr (h : Breaks B f) (same : ∀ x, g x = f x) : Breaks B g :=
  funext same ▸ h

theorem breaks_const (c : K) : Breaks B fun _ => c := fun _ _ _ => ⟨0, c, by grind⟩

theorem breaks_id : Breaks B fun x : K => x := fun _ _ _ => ⟨1, 0, by grind⟩

theorem Breaks.add (w : K) (hf : Breaks B f) (hg : Breaks B g) :
    Breaks B fun x => w * f x + g x :=
  fun u v free => (hf u v free).add w (hg u v free)

theorem Breaks.sub (hf : Breaks B f) (hg : Breaks B g) : Breaks B fun x => f x - g x :=
  (hg.add (-1) hf).congr (by grind)

theorem Affine.breaks {sources : List (K → K)} (h : Affine sources f)
    (all : ∀ s ∈ sources, Breaks B s) : Breaks B f := by
  induction h with
  | bias b => exact breaks_const b
  | add w mem _ ih => exact (all _ mem).add w ih

/-- If `m` points cut any piece into good intervals, then `m` points for each piece cut the line.
The pieces are those of `B`, and may be unbounded, so they are given as sets. -/
theorem cut_each_piece (Good : K → K → Prop) (m : K) (B : List K) :
    ∀ D : K → Prop,
    (∀ S : K → Prop, (∀ x, S x → D x) → (∀ x y, S x → S y → ∀ p ∈ B, p ≤ x ∨ y ≤ p) →
      ∃ Z : List K, Z.length ≤ m ∧
        ∀ u v, S u → S v → (∀ p ∈ Z, p ≤ u ∨ v ≤ p) → u < v → Good u v) →
    ∃ Z : List K, Z.length ≤ m * (B.length + 1) ∧
      ∀ u v, D u → D v → (∀ p ∈ Z ++ B, p ≤ u ∨ v ≤ p) → u < v → Good u v := by
  generalize size : B.length = n
  induction n using Nat.strongRecOn generalizing B with | _ n ih => ?_
  intro D each
  match B with
  | [] =>
    obtain ⟨Z, short, good⟩ := each D (fun _ h => h) (by simp)
    exact ⟨Z, by rw [← size, List.length_nil, cast_zero]; grind, by simpa using good⟩
  | q :: B =>
    have sizes := B.length_eq_countP_add_countP (· < q)
    simp only [List.countP_eq_length_filter, List.length_cons] at sizes size
    obtain ⟨L, shortL, goodL⟩ := ih _ (by omega) (B.filter (· < q)) rfl (fun x => D x ∧ x ≤ q)
      fun S sub free => each S (fun x h => (sub x h).1) fun x y hx hy p hp => by
        have := free x y hx hy p; have := sub y hy; grind
    obtain ⟨R, shortR, goodR⟩ := ih _ (by omega) (B.filter fun p => ¬decide (p < q) = true) rfl
      (fun x => D x ∧ q ≤ x)
      fun S sub free => each S (fun x h => (sub x h).1) fun x y hx hy p hp => by
        have := free x y hx hy p; have := sub x hx; grind
    refine ⟨L ++ R, ?_, fun u v hu hv free lt => ?_⟩
    · rw [List.length_append, ← size, sizes, cast_succ, cast_add, cast_add]
      clear ih each goodL goodR sizes size
      grind
    rcases free q (by simp) with h | h
    · exact goodR u v ⟨hu, h⟩ ⟨hv, by grind⟩ (fun p hp => free p (by grind)) lt
    · exact goodL u v ⟨hu, by grind⟩ ⟨hv, h⟩ (fun p hp => free p (by grind)) lt

/-- On a set that no breakpoint divides, `f` follows one line. -/
theorem Breaks.line_on (h : Breaks B f) {S : K → Prop}
    (free : ∀ x y, S x → S y → ∀ p ∈ B, p ≤ x ∨ y ≤ p) :
    ∃ s t, ∀ u v x, S u → S v → u ≤ x → x ≤ v → f x = s * x + t := by
  by_cases wide : ∃ a b, S a ∧ S b ∧ a < b
  · obtain ⟨a, b, ha, hb, lt⟩ := wide
    obtain ⟨s, t, line⟩ := h a b (free a b ha hb)
    refine ⟨s, t, fun u v x hu hv l r => ?_⟩
    obtain ⟨c, hc, _, _⟩ : ∃ c, S c ∧ c ≤ a ∧ c ≤ u := by grind
    obtain ⟨d, hd, _, _⟩ : ∃ d, S d ∧ b ≤ d ∧ v ≤ d := by
      by_cases b ≤ v
      · exact ⟨v, hv, by grind⟩
      · exact ⟨b, hb, by grind⟩
    obtain ⟨s', t', long⟩ := h c d (free c d hc hd)
    obtain ⟨rfl, rfl⟩ := same_line lt
      ((line a (by grind) (by grind)).symm.trans (long a (by grind) (by grind)))
      ((line b (by grind) (by grind)).symm.trans (long b (by grind) (by grind)))
    exact long x (by grind) (by grind)
  · by_cases some : ∃ a, S a
    · obtain ⟨a, ha⟩ := some
      refine ⟨0, f a, fun u v x hu hv l r => ?_⟩
      have : ¬u < a := fun lt => wide ⟨u, a, hu, ha, lt⟩
      have : ¬a < v := fun lt => wide ⟨a, v, ha, hv, lt⟩
      grind
    · exact ⟨0, 0, fun u _ _ hu => absurd ⟨u, hu⟩ some⟩

/-- `g` does not change sign from `u` to `v`. -/
def KeepsSign (g : K → K) (u v : K) : Prop :=
  (∀ x, u ≤ x → x ≤ v → 0 ≤ g x) ∨ ∀ x, u ≤ x → x ≤ v → g x ≤ 0

/-- A line keeps its sign on each side of one point. -/
theorem line_keeps_sign (s t : K) :
    ∃ z, ∀ u v, z ≤ u ∨ v ≤ z → KeepsSign (fun x => s * x + t) u v := by
  by_cases flat : s = 0
  · subst flat
    refine ⟨0, fun u v _ => ?_⟩
    by_cases 0 ≤ t
    · exact .inl (by grind)
    · exact .inr (by grind)
  obtain ⟨z, rfl⟩ : ∃ z, t = -(s * z) := ⟨-t / s, by grind⟩
  refine ⟨z, fun u v side => ?_⟩
  rcases side with side | side <;> by_cases 0 ≤ s
  · exact .inl fun x _ _ => by have := @mul_nonneg K _ s (x - z); grind
  · exact .inr fun x _ _ => by have := @mul_nonneg K _ (-s) (x - z); grind
  · exact .inr fun x _ _ => by have := @mul_nonneg K _ s (z - x); grind
  · exact .inl fun x _ _ => by have := @mul_nonneg K _ (-s) (z - x); grind

/-- One zero on each piece: beside these points and `B`, the function keeps its sign. -/
theorem Breaks.zeros (h : Breaks B g) : ∃ Z : List K, Z.length ≤ B.length + 1 ∧
    ∀ u v, (∀ p ∈ Z ++ B, p ≤ u ∨ v ≤ p) → u < v → KeepsSign g u v := by
  obtain ⟨Z, short, keeps⟩ := cut_each_piece (KeepsSign g) 1 B (fun _ => True) fun S _ free => by
    obtain ⟨s, t, line⟩ := h.line_on free
    obtain ⟨z, keeps⟩ := line_keeps_sign s t
    refine ⟨[z], by rw [List.length_singleton, cast_one]; grind, fun u v hu hv side _ => ?_⟩
    rcases keeps u v (side z (by simp)) with sign | sign
    · exact .inl fun x l r => line u v x hu hv l r ▸ sign x l r
    · exact .inr fun x l r => line u v x hu hv l r ▸ sign x l r
  exact ⟨Z, (cast_le (K := K)).1 (by rw [cast_succ]; grind), fun u v => keeps u v trivial trivial⟩

/-- The larger of two functions has at most one more breakpoint on each piece. -/
theorem Breaks.maximum (hf : Breaks B f) (hg : Breaks B g) :
    ∃ Z : List K, Z.length ≤ B.length + 1 ∧ Breaks (Z ++ B) fun x => maximum (f x) (g x) := by
  obtain ⟨Z, short, keeps⟩ := (hf.sub hg).zeros
  refine ⟨Z, short, fun u v free => ?_⟩
  by_cases lt : u < v
  case neg => exact affineOn_of_le (by grind)
  have old : ∀ p ∈ B, p ≤ u ∨ v ≤ p := fun p hp => free p (by simp [hp])
  rcases keeps u v free lt with sign | sign
  · exact (hf u v old).congr fun x l r => by have := sign x l r; grind [Depthsep.maximum]
  · exact (hg u v old).congr fun x l r => by have := sign x l r; grind [Depthsep.maximum]

theorem PiecesAtMost.mono {p q : K} (h : PiecesAtMost f p) (le : p ≤ q) : PiecesAtMost f q := by
  obtain ⟨B, breaks, _⟩ := h
  exact ⟨B, breaks, by grind⟩

theorem PiecesAtLeast.mono {p q : K} (h : PiecesAtLeast f p) (le : q ≤ p) : PiecesAtLeast f q :=
  fun B breaks => by have := h B breaks; grind

theorem PiecesAtLeast.le {p q : K} (least : PiecesAtLeast f p) (most : PiecesAtMost f q) :
    p ≤ q := by
  obtain ⟨B, breaks, _⟩ := most
  have := least B breaks
  grind

/-! ## Steps -/

variable {R R' : K → K → Prop} {n m : Nat}

theorem Steps.le (h : Steps R n a b) : a ≤ b := by
  induction n generalizing a with
  | zero => cases h; grind
  | succ n ih => obtain ⟨c, _, _, rest⟩ := h; have := ih rest; grind

theorem Steps.one (lt : a < b) (h : R a b) : Steps R 1 a b := ⟨b, lt, h, rfl⟩

theorem Steps.append {c : K} (first : Steps R n a b) (second : Steps R m b c) :
    Steps R (n + m) a c := by
  induction n generalizing a with
  | zero => cases first; simpa using second
  | succ n ih =>
    obtain ⟨d, lt, step, rest⟩ := first
    rw [Nat.add_right_comm]
    exact ⟨d, lt, step, ih rest⟩

/-- Steps carry over along a rising map. -/
theorem Steps.map (φ : K → K) (h : Steps R n a b)
    (each : ∀ u v, a ≤ u → u < v → v ≤ b → R u v → φ u < φ v ∧ R' (φ u) (φ v)) :
    Steps R' n (φ a) (φ b) := by
  induction n generalizing a with
  | zero => cases h; rfl
  | succ n ih =>
    obtain ⟨c, lt, step, rest⟩ := h
    have first := each a c (by grind) lt rest.le step
    exact ⟨φ c, first.1, first.2, ih rest fun u v _ => each u v (by grind)⟩

/-- Steps carry over along a falling map, in the other order. -/
theorem Steps.mirror (φ : K → K) (h : Steps R n a b)
    (each : ∀ u v, a ≤ u → u < v → v ≤ b → R u v → φ v < φ u ∧ R' (φ v) (φ u)) :
    Steps R' n (φ b) (φ a) := by
  induction n generalizing a with
  | zero => cases h; rfl
  | succ n ih =>
    obtain ⟨c, lt, step, rest⟩ := h
    have last := each a c (by grind) lt rest.le step
    exact (ih rest fun u v _ => each u v (by grind)).append (.one last.1 last.2)

theorem Steps.imp (h : Steps R n a b) (each : ∀ u v, a ≤ u → u < v → v ≤ b → R u v → R' u v) :
    Steps R' n a b :=
  h.map (fun x => x) fun u v l lt r step => ⟨lt, each u v l lt r step⟩

/-- `f` bends in each of `n` intervals that make up `[a, b]`. -/
abbrev Bends (f : K → K) := Steps fun u v => ¬AffineOn f u v

/-- Each bend needs a breakpoint of its own. -/
theorem Bends.length_le (h : Bends f n a b)
    (breaks : ∀ u v, a ≤ u → (∀ p ∈ B, p ≤ u ∨ v ≤ p) → AffineOn f u v) : n ≤ B.length := by
  induction n generalizing a B with
  | zero => omega
  | succ n ih =>
    obtain ⟨c, _, bend, rest⟩ := h
    obtain ⟨q, mem, _⟩ : ∃ q ∈ B, q < c :=
      byContradiction fun none => bend (breaks a c (by grind) (by grind))
    have := ih (B := B.erase q) rest fun u v _ free => breaks u v (by grind) fun p hp =>
      if same : p = q then by grind else free p ((List.mem_erase_of_ne same).2 hp)
    have := List.length_erase_of_mem mem
    have := List.length_pos_of_mem mem
    omega

theorem Bends.pieces (h : Bends f n a b) : PiecesAtLeast f ((n : K) + 1) := fun B breaks => by
  have := (cast_le (K := K)).2 (Bends.length_le h fun u v _ => breaks u v)
  grind

theorem Bends.congr (h : Bends f n a b) (same : ∀ x, a ≤ x → x ≤ b → g x = f x) : Bends g n a b :=
  Steps.imp h fun _ _ _ _ _ bend affine =>
    bend (affine.congr fun x _ _ => (same x (by grind) (by grind)).symm)

end Depthsep
