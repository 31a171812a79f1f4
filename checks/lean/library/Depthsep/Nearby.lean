import Depthsep.Hyperplanes
/-! What holds of affine functions near a point. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {n : Nat} {c : Fin n → K} {P Q : (Fin n → K) → Prop}
  {f g : (Fin n → K) → K}

def Near (c : Fin n → K) (P : (Fin n → K) → Prop) : Prop :=
  ∃ ε : K, 0 < ε ∧ ∀ y, (∀ i, abs (y i - c i) < ε) → P y

theorem abs_lt {a b : K} : abs a < b ↔ -b < a ∧ a < b := by grind [abs, maximum]

theorem Near.all (h : ∀ y, P y) : Near c P := ⟨1, by grind, fun y _ => h y⟩

theorem Near.imp (h : Near c P) (each : ∀ y, P y → Q y) : Near c Q :=
  Exists.imp (fun _ h => ⟨h.1, fun y close => each y (h.2 y close)⟩) h

theorem Near.self (h : Near c P) : P c :=
  let ⟨_, _, h⟩ := h
  h c fun _ => abs_lt.2 (by grind)

theorem Near.and (hP : Near c P) (hQ : Near c Q) : Near c fun y => P y ∧ Q y := by
  obtain ⟨ε, positive, hP⟩ := hP
  obtain ⟨δ, positive', hQ⟩ := hQ
  rcases Std.le_total (a := ε) (b := δ) with le | le
  · exact ⟨ε, positive, fun y h => ⟨hP y h, hQ y fun i => Std.lt_of_lt_of_le (h i) le⟩⟩
  · exact ⟨δ, positive', fun y h => ⟨hP y fun i => Std.lt_of_lt_of_le (h i) le, hQ y h⟩⟩

theorem Near.nested (h : Near c P) : Near c (Near · P) := by
  obtain ⟨ε, _, h⟩ := h
  refine ⟨ε / 2, by grind, fun y first => ⟨ε / 2, by grind, fun z second => h z fun i => ?_⟩⟩
  have := abs_lt.1 (first i)
  have := abs_lt.1 (second i)
  exact abs_lt.2 (by clear h first second; grind)

/-- Multiples of small enough numbers are small. -/
theorem exists_small (w : K) {ε : K} (positive : 0 < ε) :
    ∃ δ : K, 0 < δ ∧ ∀ d, -δ < d → d < δ → -ε < w * d ∧ w * d < ε := by
  obtain ⟨bound, above⟩ := exists_above [w, -w]
  simp only [List.forall_mem_cons] at above
  obtain ⟨inverse, small, one⟩ := @exists_inverse K _ bound (by grind)
  obtain ⟨δ, positive', rfl⟩ : ∃ δ, 0 < δ ∧ ε = bound * δ :=
    ⟨inverse * ε, mul_pos small positive, by grind⟩
  refine ⟨δ, positive', fun d _ _ => ?_⟩
  have := @mul_pos K _ (bound - w) (δ - d) (by grind) (by grind)
  have := @mul_pos K _ (bound - w) (δ + d) (by grind) (by grind)
  have := @mul_pos K _ (bound + w) (δ - d) (by grind) (by grind)
  have := @mul_pos K _ (bound + w) (δ + d) (by grind) (by grind)
  grind

/-- An affine function is continuous. -/
theorem Affine.close (h : Affine (coordinates n) f) {ε : K} (positive : 0 < ε) :
    Near c fun y => f c - ε < f y ∧ f y < f c + ε := by
  induction h generalizing ε with
  | bias b => exact .all (by grind)
  | add w mem _ ih =>
    obtain ⟨i, _, rfl⟩ := List.mem_map.1 mem
    have half : 0 < ε / 2 := by grind
    obtain ⟨δ, small, bound⟩ := exists_small w half
    refine ((ih half).and ⟨δ, small, fun y close => abs_lt.1 (close i)⟩).imp fun y ⟨_, l, r⟩ => ?_
    have := bound _ l r
    clear ih bound
    grind

theorem Affine.stays_positive (h : Affine (coordinates n) f) (above : 0 < f c) :
    Near c (0 < f ·) := (h.close above).imp fun _ h => by have := h.1; grind

theorem Affine.stays_negative (h : Affine (coordinates n) f) (below : f c < 0) :
    Near c (f · < 0) := (h.close (ε := -f c) (by grind)).imp fun _ h => by have := h.2; grind

/-- From `c` one can go a little way towards any point. -/
theorem Near.towards (h : Near c P) (z : Fin n → K) : ∃ t, 0 < t ∧ P (between t c z) := by
  obtain ⟨ε, positive, h⟩ := h
  obtain ⟨bound, above⟩ := exists_above (0 :: (List.finRange n).map fun i => abs (z i - c i))
  obtain ⟨large, above⟩ := List.forall_mem_cons.1 above
  obtain ⟨inverse, small, one⟩ := exists_inverse large
  obtain ⟨t, short, rfl⟩ : ∃ t, 0 < t ∧ ε = bound * t :=
    ⟨inverse * ε, mul_pos small positive, by grind⟩
  refine ⟨t, short, h _ fun i => abs_lt.2 ?_⟩
  have := abs_lt.1 (List.forall_mem_map.1 above i (List.mem_finRange i))
  clear h above one
  have := @mul_pos K _ t (bound - (z i - c i)) short (by grind)
  have := @mul_pos K _ t (bound + (z i - c i)) short (by grind)
  grind [between]

/-- Finitely many hyperplanes fill no neighbourhood. -/
theorem Near.avoids {forms : List ((Fin n → K) → K)} (h : Near c P)
    (proper : ∀ f ∈ forms, Affine (coordinates n) f ∧ ∃ z, f z ≠ 0) :
    ∃ y, P y ∧ ∀ f ∈ forms, f y ≠ 0 := by
  induction forms generalizing c P with
  | nil => exact ⟨c, h.self, nofun⟩
  | cons f forms ih =>
    obtain ⟨⟨affine, z, nonzero⟩, proper⟩ := List.forall_mem_cons.1 proper
    obtain ⟨d, near, off⟩ : ∃ d, Near d P ∧ f d ≠ 0 := by
      by_cases zero : f c = 0
      · obtain ⟨t, positive, near⟩ := h.nested.towards z
        have : t ≠ 0 := by grind only
        exact ⟨_, near, by rw [affine.between, zero]; grind only⟩
      · exact ⟨c, h, zero⟩
    have stays : Near d (f · ≠ 0) := by
      by_cases above : 0 < f d
      · exact (affine.stays_positive above).imp fun _ _ => by grind only
      · exact (affine.stays_negative (by grind only)).imp fun _ _ => by grind only
    obtain ⟨y, ⟨inside, first⟩, rest⟩ := ih (near.and stays) proper
    exact ⟨y, inside, List.forall_mem_cons.2 ⟨first, rest⟩⟩

/-- If `f` follows one of some affine maps at each point, these include each that it follows
on a neighbourhood. -/
theorem Near.among {maps : List ((Fin n → K) → K)} (near : Near c fun y => f y = g y)
    (affine : Affine (coordinates n) g) (each : ∀ t ∈ maps, Affine (coordinates n) t)
    (all : ∀ x, ∃ t ∈ maps, f x = t x) : g ∈ maps := byContradiction fun absent => by
  obtain ⟨y, same, differs⟩ := near.avoids (forms := maps.map fun t x => -1 * g x + t x) <|
    List.forall_mem_map.2 fun t mem => ⟨affine.mix (-1) (each t mem), byContradiction fun none =>
      have : t = g := funext fun x => by have := not_exists.1 none x; grind only
      absent (this ▸ mem)⟩
  obtain ⟨t, mem, follows⟩ := all y
  exact differs _ (List.mem_map_of_mem mem) (by grind only)

/-- The `i`-th unit vector. For `i = n` it is the origin. -/
def unit (i : Nat) : Fin n → K := fun j => if j.val = i then 1 else 0

theorem Affine.eq_zero (h : Affine (coordinates n) f) (zero : ∀ i ≤ n, f (unit i) = 0)
    (x : Fin n → K) : f x = 0 := by
  have along (x y z : Fin n → K) (s : K) :
      f (fun j => x j + s * (y j - z j)) = f x + s * (f y - f z) := by
    clear zero
    induction h with
    | bias b => grind
    | add w mem _ ih =>
      obtain ⟨i, _, rfl⟩ := List.mem_map.1 mem
      simp only [ih]
      grind only
  suffices ∀ k ≤ n, f (fun j => if j.val < k then x j else 0) = 0 by
    simpa using this n (Nat.le_refl n)
  intro k le
  induction k with
  | zero => exact (congrArg f (funext fun j => by simp [unit, Nat.ne_of_lt j.2])).trans (zero n (by omega))
  | succ k ih =>
    have step := along (fun j => if j.val < k then x j else 0) (unit k) (unit n) (x ⟨k, le⟩)
    rw [ih (by omega), zero k (by omega), zero n (by omega)] at step
    refine (congrArg f (funext fun ⟨j, lt⟩ => ?_)).trans (step.trans (by grind only))
    clear step ih along zero h
    simp only [unit, Nat.ne_of_lt lt, if_false]
    rcases Nat.lt_trichotomy j k with h | rfl | h
    · rw [if_pos (by omega), if_pos h, if_neg (by omega)]; grind only
    · simp; grind only
    · rw [if_neg (by omega), if_neg (by omega), if_neg (by omega)]; grind only

end Depthsep
