import Depthsep.Slopes
/-! A piecewise-linear function is a line plus a hinge at each knot, taken from left to right. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {B : List K} {f : K → K}

/-- A knot beyond those that the function needs: none, the left end `a`, or the right end `z`. -/
inductive Spare | none | a | z
  deriving DecidableEq

/-- From the knot `p`, at the height `y`, the slope `t` leads to the next knot `q`. -/
def Onward (z low p y t q : K) : Prop := p ≤ q ∧ q ≤ z ∧ low ≤ y ∧ (0 ≤ t ∨ y + t * (z - p) ≤ low)

/-- Knot `j` is at `p j`, and the slope before it is `s j`. The function `F j` is `f` up to that
knot, and goes straight on from there. The `last` hinge makes it `f`. -/
structure Sweep (f : K → K) (spare : Spare) (last : Nat) (left right : K) where
  (a z low : K)
  (p s : Nat → K)
  F : Nat → K → K
  covers : a ≤ left ∧ right ≤ z
  inside : ∀ j ≤ last, a ≤ p j ∧ p j ≤ z
  start : F 0 = fun x => f (p 0) + s 0 * (x - p 0)
  falls : s 0 ≤ 0
  onward : ∀ j < last, Onward z low (p j) (f (p j)) (s (j + 1)) (p (j + 1)) ∧
    f (p (j + 1)) = f (p j) + s (j + 1) * (p (j + 1) - p j)
  bent : ∀ j x, F (j + 1) x = F j x + (s (j + 1) - s j) * relu (x - p j)
  done : ∀ x, F (last + 1) x = f x
  spareLeft : spare = .a → p 0 = a
  spareRight : spare = .z → p last = z ∧ s (last + 1) = s last

/-- Up to the next breakpoint, `f` goes on with its slope on the right. -/
theorem Breaks.straight (h : Breaks B f) {p x : K} (le : p ≤ x) (free : ∀ b ∈ B, b ≤ p ∨ x ≤ b) :
    f x = f p + slope 1 f p * (x - p) := by
  by_cases same : x = p
  · subst same; grind only
  obtain ⟨s, t, line⟩ := h p x free
  rw [slope_eq (s := s) (by grind only) ⟨x - p, by grind only, fun d _ _ => by
    rw [line _ (by grind only) (by grind only), line p (by grind only) le]; grind only⟩,
    line x le (by grind only), line p (by grind only) le]
  grind only

/-- A finite list lies within a rising sequence of any length that suffices. -/
theorem exists_rising (B : List K) {a : K} (below : ∀ b ∈ B, a ≤ b) {n : Nat} (room : B.length ≤ n) :
    ∃ p : Nat → K, (∀ j < n, p j ∈ a :: B) ∧ (∀ i j, i ≤ j → j < n → p i ≤ p j) ∧
      (∀ b ∈ B, ∃ j < n, p j = b) ∧ (B.length < n → p 0 = a) := by
  have sorted := List.pairwise_mergeSort (le := fun a b : K => decide (a ≤ b))
    (by simp; exact fun _ _ _ => Std.le_trans) (by simp; exact fun _ _ => Std.le_total) B
  let L := List.replicate (n - B.length) a ++ B.mergeSort fun a b => decide (a ≤ b)
  have length : L.length = n := by simp [L]; omega
  have rising : L.Pairwise (· ≤ ·) := List.pairwise_append.2
    ⟨List.pairwise_replicate.2 (.inr (Std.le_refl a)), sorted.imp of_decide_eq_true,
      fun _ first _ mem => List.eq_of_mem_replicate first ▸ below _ (List.mem_mergeSort.1 mem)⟩
  have entry (j) (lt : j < n) : L.getD j a = L[j] := by simp [length, lt]
  refine ⟨(L.getD · a), fun j lt => ?_, fun i j le lt => ?_, fun b mem => ?_, fun lt => ?_⟩
  · simp only [entry j lt]
    exact List.mem_cons.2 ((List.mem_append.1 (List.getElem_mem (l := L) _)).imp
      List.eq_of_mem_replicate List.mem_mergeSort.1)
  · simp only [entry j lt, entry i (by omega)]
    rcases Nat.lt_or_eq_of_le le with lt | rfl
    · exact List.pairwise_iff_getElem.1 rising _ _ _ _ lt
    · exact Std.le_refl _
  · obtain ⟨j, lt, same⟩ := List.getElem_of_mem (l := L)
      (List.mem_append_right _ (List.mem_mergeSort.2 mem))
    exact ⟨j, by omega, (entry j (by omega)).trans same⟩
  · simp only [entry 0 (by omega), L]
    rw [List.getElem_append_left (by simp; omega), List.getElem_replicate]

theorem exists_below (L : List K) : ∃ m, ∀ p ∈ L, m < p :=
  let ⟨m, above⟩ := exists_above (L.map (-·))
  ⟨-m, fun p mem => by have := above _ (List.mem_map_of_mem mem); grind only⟩

/-- There are a floor below the heights at some points, and a point far to their right, at which
each line that falls from one of them has reached that floor. -/
theorem exists_far (f t : K → K) (L : List K) : ∃ z low, ∀ p ∈ L, p < z ∧ low ≤ f p ∧
    (0 ≤ t p ∨ f p + t p * (z - p) ≤ low) := by
  obtain ⟨low, below⟩ := exists_below (L.map f)
  obtain ⟨z, above⟩ := exists_above (L ++ L.map fun p => p + (low - f p) / t p)
  refine ⟨z, low, fun p mem => ⟨above p (List.mem_append_left _ mem),
    Std.le_of_lt (below _ (List.mem_map_of_mem mem)), ?_⟩⟩
  have far := above _ (List.mem_append_right _ (List.mem_map_of_mem mem))
  clear above below mem
  by_cases rises : 0 ≤ t p
  · exact .inl rises
  have : t p ≠ 0 := by grind only
  have reached : t p * ((low - f p) / t p) = low - f p := by grind only
  generalize (low - f p) / t p = d at far reached
  have := @mul_nonneg K _ (-t p) (z - (p + d)) (by grind only) (by grind only)
  exact .inr (by grind only)

private theorem hinge_on (y s t : K) {p x : K} (le : p ≤ x) :
    y + s * (x - p) + (t - s) * relu (x - p) = y + t * (x - p) := by
  rw [show relu (x - p) = x - p by grind only [relu, maximum]]
  grind only

private theorem hinge_off (y w : K) {p x : K} (le : x ≤ p) : y + w * relu (x - p) = y := by
  rw [show relu (x - p) = 0 by grind only [relu, maximum]]
  grind only

private theorem via (y s p q x : K) : y + s * (x - p) = y + s * (q - p) + s * (x - q) := by
  grind only

private theorem slope_of_ray {z s : K} (ray : ∀ x, z ≤ x → f x = f z + s * (x - z)) :
    slope 1 f z = s :=
  slope_eq (by grind only) ⟨1, by grind only, fun _ _ _ => by rw [ray _ (by grind only)]; grind only⟩

/-- The knots of `f`, for a function that does not rise at the far left. -/
theorem Breaks.sweep (h : Breaks B f) (spare : Spare) (last : Nat) (left right : K)
    (room : B.length + (if spare = .none then 0 else 1) ≤ last + 1) {a s₀ : K}
    (below : ∀ b ∈ left :: B, a ≤ b) (falls : s₀ ≤ 0)
    (first : ∀ x y, (∀ b ∈ B, x ≤ b ∧ y ≤ b) → f x = f y + s₀ * (x - y)) :
    Nonempty (Sweep f spare last left right) := by
  obtain ⟨z, low, far⟩ := exists_far f (slope 1 f) (right :: a :: B)
  obtain ⟨⟨beyond, _⟩, far⟩ := List.forall_mem_cons.1 far
  obtain ⟨covers, below⟩ := List.forall_mem_cons.1 below
  obtain ⟨p, early, late, rising, all, spareLeft, spareRight⟩ : ∃ p : Nat → K,
      (∀ j < last, p j ∈ a :: B) ∧ (p last ∈ a :: B ∨ p last = z) ∧
      (∀ i j, i ≤ j → j ≤ last → p i ≤ p j) ∧ (∀ b ∈ B, ∃ j ≤ last, p j = b) ∧
      (spare = .a → p 0 = a) ∧ (spare = .z → p last = z) := by
    by_cases right : spare = .z
    · obtain ⟨p, mem, rising, all, _⟩ := exists_rising B below (n := last) (by simpa [right] using room)
      refine ⟨fun j => if j < last then p j else z, fun j lt => by simpa [lt] using mem j lt, by simp,
        fun i j le _ => ?_, fun b mem => (all b mem).imp fun j h => ⟨by omega, by simp [h]⟩,
        by simp [right], by simp⟩
      dsimp only
      split <;> split
      · exact rising i j le ‹_›
      · exact Std.le_of_lt (far _ (mem i ‹_›)).1
      · omega
      · exact Std.le_refl z
    · obtain ⟨p, mem, rising, all, start⟩ := exists_rising B below (n := last + 1) (by omega)
      exact ⟨p, fun j _ => mem j (by omega), .inl (mem _ (by omega)),
        fun i j le _ => rising i j le (by omega), fun b mem => (all b mem).imp fun j h => ⟨by omega, h.2⟩,
        fun left => start (by simp [left] at room; omega), (absurd · right)⟩
  have inside (j) (le : j ≤ last) : a ≤ p j ∧ p j ≤ z := by
    rcases (Nat.lt_or_eq_of_le le).elim (.inl <| early j ·) (· ▸ late) with mem | same
    · exact ⟨(List.mem_cons.1 mem).elim (· ▸ Std.le_refl _) (below _), Std.le_of_lt (far _ mem).1⟩
    · rw [same]
      exact ⟨Std.le_of_lt (far a (.head _)).1, Std.le_refl _⟩
  have straight (j x) (le : j ≤ last) (l : p j ≤ x) (r : j < last → x ≤ p (j + 1)) :=
    h.straight l fun b mem => by
      obtain ⟨i, small, rfl⟩ := all b mem
      exact if before : i ≤ j then .inl (rising i j before le)
        else .inr (Std.le_trans (r (by omega)) (rising _ i (by omega) small))
  have lowest (x) (le : x ≤ p 0) : f x = f (p 0) + s₀ * (x - p 0) := first x _ fun b mem =>
    let ⟨i, small, same⟩ := all b mem
    have := same ▸ rising 0 i i.zero_le small
    ⟨Std.le_trans le this, this⟩
  let s (j : Nat) : K := match j with | 0 => s₀ | j + 1 => slope 1 f (p j)
  let F (j : Nat) (x : K) : K := j.rec (f (p 0) + s₀ * (x - p 0))
    fun j F => F + (s (j + 1) - s j) * relu (x - p j)
  have bent (j x) : F (j + 1) x = F j x + (s (j + 1) - s j) * relu (x - p j) := rfl
  have hinge (j) (le : j ≤ last) (agrees : ∀ x, x ≤ p j → F j x = f x)
      (goes : ∀ x, p j ≤ x → F j x = f (p j) + s j * (x - p j)) :
      (∀ x, p j ≤ x → F (j + 1) x = f (p j) + s (j + 1) * (x - p j)) ∧
      ∀ x, (j < last → x ≤ p (j + 1)) → F (j + 1) x = f x := by
    have after (x) (l : p j ≤ x) : F (j + 1) x = f (p j) + s (j + 1) * (x - p j) := by
      rw [bent, goes x l]
      exact hinge_on _ _ _ l
    refine ⟨after, fun x r => (Std.le_total (a := x) (b := p j)).elim (fun l => ?_)
      fun l => (after x l).trans (straight j x le l r).symm⟩
    rw [bent, agrees x l, hinge_off _ _ l]
  have along (j) (le : j ≤ last) : (∀ x, x ≤ p j → F j x = f x) ∧
      ∀ x, p j ≤ x → F j x = f (p j) + s j * (x - p j) := by
    induction j with
    | zero => exact ⟨fun x le => (lowest x le).symm, fun _ _ => rfl⟩
    | succ j ih =>
      obtain ⟨after, agrees⟩ := hinge j (by omega) (ih (by omega)).1 (ih (by omega)).2
      have next := rising j (j + 1) (by omega) le
      refine ⟨fun x r => agrees x fun _ => r, fun x l => ?_⟩
      rw [after x (Std.le_trans next l), straight j _ (by omega) next fun _ => Std.le_refl _]
      exact via ..
  have ending := hinge last (Nat.le_refl _) (along _ (Nat.le_refl _)).1 (along _ (Nat.le_refl _)).2
  refine ⟨a, z, low, p, s, F, ⟨covers, Std.le_of_lt beyond⟩, inside, rfl, falls, fun j lt => ?_, bent,
    fun x => ending.2 x (absurd · (Nat.lt_irrefl _)), spareLeft, fun right => ⟨spareRight right, ?_⟩⟩
  · have next := rising j (j + 1) (by omega) lt
    exact ⟨⟨next, (inside _ lt).2, (far _ (early j lt)).2⟩,
      straight j _ (by omega) next fun _ => Std.le_refl _⟩
  · have flat {u : K} (le : u ≤ z) (free : ∀ b ∈ B, b ≤ u) (x) (l : z ≤ x) :
        f x = f z + slope 1 f u * (x - z) := by
      rw [h.straight (Std.le_trans le l) fun b mem => .inl (free b mem),
        h.straight le fun b mem => .inl (free b mem)]
      exact via ..
    have same := spareRight right
    refine Eq.trans (congrArg (slope 1 f) same) (slope_of_ray fun x l => ?_)
    cases last with
    | zero =>
      obtain rfl : B = [] := by simpa [right] using room
      exact first x z nofun
    | succ j =>
      refine flat (inside j (by omega)).2 (fun b mem => ?_) x l
      obtain ⟨i, small, rfl⟩ := all b mem
      have : i ≠ j + 1 := fun last => Std.lt_irrefl (same ▸ last ▸ (far _ (.tail _ mem)).1)
      exact rising i j (by omega) (by omega)

/-- A function of few enough pieces has a sweep, or its negative has. -/
theorem Breaks.sweeps (h : Breaks B f) (spare : Spare) (last : Nat) (left right : K)
    (room : B.length + (if spare = .none then 0 else 1) ≤ last + 1) :
    Nonempty (Sweep f spare last left right) ∨ Nonempty (Sweep (-f ·) spare last left right) := by
  obtain ⟨a, below⟩ := exists_below (left :: B)
  obtain ⟨s, t, line⟩ := h.line_on (S := fun x => ∀ b ∈ B, x ≤ b) fun _ _ _ hy b mem => .inr (hy b mem)
  have first (x y) (both : ∀ b ∈ B, x ≤ b ∧ y ≤ b) : f x = f y + s * (x - y) := by
    have on (x) (h) := line x x x h h (Std.le_refl x) (Std.le_refl x)
    rw [on x fun b mem => (both b mem).1, on y fun b mem => (both b mem).2]
    clear on line below room both
    grind only
  replace below (b mem) := Std.le_of_lt (below b mem)
  refine (Std.le_total (a := s) (b := 0)).imp (h.sweep spare last left right room below · first)
    fun rises => ?_
  have negative : Breaks B (-f ·) := ((breaks_const 0).sub h).congr fun _ => by grind only
  exact negative.sweep spare last left right room below (s₀ := -s) (by grind only)
    fun x y both => by rw [first x y both]; clear first line below both; grind only

end Depthsep
