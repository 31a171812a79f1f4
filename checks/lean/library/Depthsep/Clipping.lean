import Depthsep.Live
import Depthsep.Refutations
/-! One ReLU makes at most `3 p / 2 + 1` pieces of `p`, since it flattens all that is negative. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {kind : Kind} {L : List Layer} {B : List K} {f g : K → K}
  {P Q S T : K}

/-- `z` is the zero that ends a negative stretch, which starts at `a` or else at infinity. -/
def FirstZero (g : K → K) (before : K → K → Prop) (a : Option K) (z : K) : Prop :=
  g z = 0 ∧ (∀ p ∈ a, before p z) ∧ ∀ x, (∀ p ∈ a, ¬before x p) → before x z → g x < 0

theorem exists_firstZero (g : K → K) (before : K → K → Prop)
    (order : ∀ x y, (before x y → ¬before y x) ∧ (x = y ∨ before x y ∨ before y x)) (a : Option K) :
    ∃ z, ∀ y, FirstZero g before a y → y = z := by
  by_cases some : ∃ z, FirstZero g before a z
  case neg => exact ⟨0, fun y h => absurd ⟨y, h⟩ some⟩
  have never {y z} (h : FirstZero g before a y) (k : FirstZero g before a z) : ¬before y z := fun lt =>
    Std.lt_irrefl (h.1 ▸ k.2.2 y (fun p mem => (order p y).1 (h.2.1 p mem)) lt)
  exact some.imp fun z k y h => (order y z).2.resolve_right (not_or.2 ⟨never h k, never k h⟩)

theorem Breaks.firstZero (h : Breaks B g) {z : K} (new : z ∉ B) (zero : g z = 0)
    (kink : Kink (relu <| g ·) z) : ∃ a ∈ none :: (B.filter (g · < 0)).map some,
      FirstZero g (· < ·) a z ∨ FirstZero g (fun x y => y < x) a z := by
  let Near (x : K) := ∀ p ∈ B, (p < z → p ≤ x) ∧ (z < p → x ≤ p)
  obtain ⟨s, t, line⟩ := h.line_on (S := Near) fun x y hx hy p mem => by
    have := hx p mem; have := hy p mem; have : p ≠ z := fun same => new (same ▸ mem)
    clear hx hy; grind only
  replace line (x) (near : Near x) : g x = s * (x - z) := by
    have := line x x x near near (Std.le_refl _) (Std.le_refl _)
    have here : Near z := fun _ _ => ⟨Std.le_of_lt, Std.le_of_lt⟩
    have := line z z z here here (Std.le_refl _) (Std.le_refl _)
    clear line near here; grind only
  have negative (x) (near : Near x) (side : s < 0 ∧ z < x ∨ 0 < s ∧ x < z) : g x < 0 := by
    rw [line x near, mul_neg_iff]; clear line near; grind only
  rcases Std.lt_trichotomy s 0 with falls | flat | rises
  · by_cases empty : B.filter (z < ·) = []
    · simp only [List.filter_eq_nil_iff, decide_eq_true_eq] at empty
      exact ⟨none, by simp, .inr ⟨zero, nofun, fun x _ lt => negative x
        (fun p mem => by have := empty p mem; clear negative line empty; grind only) (.inl ⟨falls, lt⟩)⟩⟩
    obtain ⟨_, listed, last⟩ := exists_greatest (L := (B.filter (z < ·)).map (-·)) (by simpa using empty)
    obtain ⟨a, mem, rfl⟩ := List.mem_map.1 listed
    simp only [List.forall_mem_map, List.mem_filter, decide_eq_true_eq] at mem last
    have below (x) (_ : ¬a < x) (lt : z < x) := negative x
      (fun p mem => by have := last p; clear negative line last empty; grind only) (.inl ⟨falls, lt⟩)
    exact ⟨some a, by simp [mem.1, below a Std.lt_irrefl mem.2],
      .inr ⟨zero, by simpa using mem.2, by simpa using below⟩⟩
  · obtain ⟨u, v, l, r, near⟩ := exists_near B z
    refine absurd ⟨0, 0, fun x _ _ => ?_⟩ (kink u v l r)
    have := line x fun p mem => by have := near p mem; clear negative line near; grind only
    simp only [this, flat]
    clear negative line near this; grind only [relu, Depthsep.maximum]
  · by_cases empty : B.filter (· < z) = []
    · simp only [List.filter_eq_nil_iff, decide_eq_true_eq] at empty
      exact ⟨none, by simp, .inl ⟨zero, nofun, fun x _ lt => negative x
        (fun p mem => by have := empty p mem; clear negative line empty; grind only) (.inr ⟨rises, lt⟩)⟩⟩
    obtain ⟨a, mem, last⟩ := exists_greatest empty
    simp only [List.mem_filter, decide_eq_true_eq] at mem last
    have below (x) (_ : ¬x < a) (lt : x < z) := negative x
      (fun p mem => by have := last p; clear negative line last empty; grind only) (.inr ⟨rises, lt⟩)
    exact ⟨some a, by simp [mem.1, below a Std.lt_irrefl mem.2],
      .inl ⟨zero, by simpa using mem.2, by simpa using below⟩⟩

/-- A kink of `relu g` is a breakpoint of `g` that is not below zero, or else a zero. -/
theorem Breaks.relu_kink (h : Breaks B g) {z : K} (kink : Kink (relu <| g ·) z) :
    z ∈ B.filter (¬g · < 0) ∨ z ∉ B ∧ g z = 0 := by
  obtain ⟨Z, _, keeps⟩ := h.zeros
  obtain ⟨u, v, l, r, near⟩ := exists_near (Z ++ B) z
  have left := keeps u z (fun p mem => by have := near p mem; clear near keeps; grind only) l
  have right := keeps z v (fun p mem => by have := near p mem; clear near keeps; grind only) r
  have sign (x) (_ : u ≤ x) (_ : x ≤ v) : (g z < 0 → g x ≤ 0) ∧ (0 < g z → 0 ≤ g x) := by
    clear near keeps
    rcases left with a | a <;> rcases right with b | b <;>
      (have := a x; have := a z; have := b x; have := b z; clear a b; grind only)
  clear left right keeps
  have nonneg : ¬g z < 0 := fun _ => kink u v l r ⟨0, 0, fun x l r => by
    have := sign x l r; clear sign near; grind only [relu, Depthsep.maximum]⟩
  by_cases old : z ∈ B
  · exact .inl (List.mem_filter.2 ⟨old, decide_eq_true nonneg⟩)
  refine .inr ⟨old, byContradiction fun _ => kink u v l r ((h u v fun p mem => ?_).congr fun x l r => ?_)⟩
  · have := near p (List.mem_append_right _ mem); have : p ≠ z := fun same => old (same ▸ mem)
    clear sign near; grind only
  · have := sign x l r; clear sign near; grind only [relu, Depthsep.maximum]

theorem Breaks.relu_few (h : Breaks B g) :
    ∃ C : List K, 2 * C.length ≤ 3 * (B.length + 1) ∧ Breaks C (relu <| g ·) := by
  obtain ⟨Z, short, all⟩ := h.maximum (breaks_const 0)
  obtain ⟨up, rising⟩ := axiomOfChoice (exists_firstZero g (· < ·) (by grind only))
  obtain ⟨down, falling⟩ := axiomOfChoice (exists_firstZero g (fun x y => y < x) (by grind only))
  have split := B.length_eq_countP_add_countP (g · < 0)
  simp only [List.countP_eq_length_filter, decide_eq_true_eq] at split
  let starts := none :: (B.filter (g · < 0)).map some
  by_cases few : Z.length ≤ 2 * (B.filter (g · < 0)).length + 2
  · refine ⟨B.filter (¬g · < 0) ++ Z, by rw [List.length_append]; omega, all.of_kinks fun z mem kink => ?_⟩
    exact List.mem_append.2 ((h.relu_kink kink).imp_right fun new =>
      (List.mem_append.1 mem).resolve_right new.1)
  refine ⟨B.filter (¬g · < 0) ++ (starts.map up ++ starts.map down),
    by simp only [starts, List.length_append, List.length_map, List.length_cons]; omega,
    all.of_kinks fun z _ kink => List.mem_append.2 ((h.relu_kink kink).imp_right fun new => ?_)⟩
  obtain ⟨a, mem, first⟩ := h.firstZero new.1 new.2 kink
  exact List.mem_append.2 (first.imp (fun h => rising a z h ▸ List.mem_map_of_mem mem)
    fun h => falling a z h ▸ List.mem_map_of_mem mem)

/-- Fewer breakpoints need no more cells: each cell grows for as long as `f` keeps to its line. -/
theorem Live.with_pieces (h : Live [f] P S) (few : PiecesAtMost f Q) : Live [f] (minimum P Q) S := by
  unfold minimum
  split
  · exact h
  obtain ⟨B, cells, ⟨good, covers⟩, _, fewer⟩ := h
  obtain ⟨C, breaks, few⟩ := few
  obtain ⟨grown, grows⟩ := axiomOfChoice (r := fun c d : K → Prop => Cell [f] d ∧ (Cell [f] c →
      ∀ u a b v, u ≤ a → a < b → b ≤ v → c a → c b → AffineOn f u v → Holds d u v)) fun c => by
    by_cases some : Cell [f] c ∧ ∃ p, c p
    case neg => exact ⟨fun _ => False, ⟨nofun, fun _ _ => ⟨0, 0, nofun⟩⟩,
      fun cell _ a _ _ _ _ _ h => absurd ⟨cell, a, h⟩ some⟩
    obtain ⟨cell, p, inside⟩ := some
    obtain ⟨s, t, line⟩ := cell.2 f List.mem_cons_self
    clear good covers
    refine ⟨fun x => ∀ y, p ≤ y ∧ y ≤ x ∨ x ≤ y ∧ y ≤ p → f y = s * y + t,
      ⟨fun u v a b x _ _ y _ => ?_, List.forall_mem_singleton.2 ⟨s, t, fun x h => h x (by grind only)⟩⟩,
      fun _ u a b v _ lt _ ha hb ⟨s', t', same⟩ x _ _ y _ => ?_⟩
    · have := a y; have := b y; clear a b line; grind only
    obtain ⟨rfl, rfl⟩ := same_line lt ((line a ha).symm.trans (same a ‹_› (by grind only)))
      ((line b hb).symm.trans (same b (by grind only) ‹_›))
    by_cases own : u ≤ y ∧ y ≤ v
    · exact same y own.1 own.2
    have : p ≤ y ∧ y ≤ a ∨ a ≤ y ∧ y ≤ p := by clear same line; grind only
    exact line y (this.elim (fun h => cell.1 p a inside ha y h.1 h.2) fun h => cell.1 a p ha inside y h.1 h.2)
  refine ⟨C, cells.map grown, ⟨List.forall_mem_map.2 fun c _ => (grows c).1, fun u v lt free => ?_⟩,
    few, by simpa using fewer⟩
  obtain ⟨a, b, l, between, r, gap⟩ := exists_gap B lt
  replace l := Std.le_of_lt l
  replace r := Std.le_of_lt r
  have le := Std.le_of_lt between
  refine (covers a b between fun p mem => (gap p mem).imp Std.le_of_lt Std.le_of_lt).imp
    (fun ⟨c, mem, holds⟩ => ⟨_, List.mem_map_of_mem mem, (grows c).2 (good c mem) u a b v l between r
      (holds a (Std.le_refl _) le) (holds b le (Std.le_refl _)) (breaks u v free)⟩) fun level => ?_
  obtain ⟨s, t, line⟩ := breaks u v free
  have same : f b = f a := level f List.mem_cons_self b le (Std.le_refl _)
  rw [line a l (Std.le_trans le r), line b (Std.le_trans l le) r] at same
  obtain ⟨rfl, _⟩ := same_line (s := s) (t := t) (s' := 0) (t' := s * a + t) between
    (by rw [Lean.Grind.Semiring.zero_mul, Lean.Grind.AddCommMonoid.zero_add])
    (by rw [Lean.Grind.Semiring.zero_mul, Lean.Grind.AddCommMonoid.zero_add, same])
  exact List.forall_mem_singleton.2 fun x a b => by
    simp only [line x a b, line u (Std.le_refl _) (Std.le_of_lt lt), Lean.Grind.Semiring.zero_mul]

theorem le_of_lt_succ (a : Int) (n : Nat) (h : (n : K) < a + 1) : (n : K) ≤ a := by
  rw [← Lean.Grind.Ring.intCast_natCast] at *
  have := Reflection.whole_order (K := K) a n
  generalize ((n : Int) : K) = x, (a : K) = y at *
  grind only

theorem Sharp.one_relu [Floors K] {chain : Nat} {p s : K} (plain : ¬(kind = .residual ∨ kind = .densenet))
    (h : Sharp kind .relu L P S) (cuts : CutsLive kind .relu ⟨1, chain⟩ p s) :
    Sharp kind .relu (L ++ [⟨1, chain⟩]) (minimum (P + (p - 1) * S) (floor (P * 3 / 2) + 1)) (S * s) := by
  intro M f outputs
  obtain ⟨last, one, live, rest⟩ := h (⟨1, chain⟩ :: M) f (by simpa using outputs)
  obtain ⟨neurons, next, layer, width, hands, rest⟩ := outputs_cons.1 rest
  have after := live.layer cuts layer width
  rw [handed, if_neg plain] at after
  have same : next = neurons := by cases kind <;> first | exact hands | simp at plain
  refine ⟨next, hands.oneStream one, same ▸ ?_, rest⟩
  obtain ⟨B, cells, lively, few, _⟩ := live
  cases layer with
  | nil => cases width
  | @cons earlier g _ affine =>
    obtain rfl : earlier = [] := by simpa using width
    have sum : Breaks B fun x => g 0 x - link kind chain [] x :=
      ((affine 0).breaks fun s mem => lively.breaks (by simpa [reads] using mem)).sub
        ((breaks_const 0).congr (by simp [link]))
    obtain ⟨C, short, breaks⟩ := sum.relu_few
    refine after.with_pieces ⟨C, breaks, ?_⟩
    have bound := (cast_le (K := K)).2 short
    have step := le_of_lt_succ (K := K) (floor (P * 3 / 2)) C.length
    have := (Floors.spec (P * 3 / 2)).2
    simp only [cast_mul, cast_succ, cast_zero] at bound
    generalize (floor (P * 3 / 2) : K) = n at *
    clear after rest hands outputs sum affine h cuts
    grind only

end Depthsep
