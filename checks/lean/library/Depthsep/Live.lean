import Depthsep.Intervals
/-! Sharper bounds: a layer can cut only those pieces on which what it reads is not constant. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {kind : Kind} {σ : Activation} {L : List Layer} {l : Layer}
  {B : List K} {fs gs : List (K → K)} {f : K → K} {c : K → Prop} {P S p s u v : K}

def Holds (c : K → Prop) (u v : K) : Prop := ∀ x, u ≤ x → x ≤ v → c x

def LineOn (c : K → Prop) (f : K → K) : Prop := ∃ s t, ∀ x, c x → f x = s * x + t

/-- An interval, bounded or not, on which all the functions are lines. -/
def Cell (fs : List (K → K)) (c : K → Prop) : Prop :=
  (∀ u v, c u → c v → Holds c u v) ∧ ∀ f ∈ fs, LineOn c f

def Level (fs : List (K → K)) (u v : K) : Prop := ∀ f ∈ fs, Holds (f · = f u) u v

/-- Each piece between the points of `B` lies in one of the cells, or all is constant on it. -/
def Lively (fs : List (K → K)) (B : List K) (cells : List (K → Prop)) : Prop :=
  (∀ c ∈ cells, Cell fs c) ∧
    ∀ u v, u < v → (∀ p ∈ B, p ≤ u ∨ v ≤ p) → (∃ c ∈ cells, Holds c u v) ∨ Level fs u v

/-- There are at most `P` pieces, and at most `S` on which the functions are not all constant. -/
def Live (fs : List (K → K)) (P S : K) : Prop :=
  ∃ B cells, Lively fs B cells ∧ (B.length : K) + 1 ≤ P ∧ (cells.length : K) ≤ S

theorem Affine.lineOn (h : Affine fs f) (lines : ∀ g ∈ fs, LineOn c g) : LineOn c f := by
  induction h with
  | bias b => exact ⟨0, b, by grind only⟩
  | add w mem _ ih =>
    obtain ⟨s, t, first⟩ := lines _ mem
    obtain ⟨s', t', rest⟩ := ih
    exact ⟨w * s + s', w * t + t', fun x h => by simp only [first x h, rest x h]; grind only⟩

theorem Live.mix (h : Live fs P S) (each : ∀ g ∈ gs, Affine fs g) : Live gs P S :=
  h.imp fun _ => .imp fun _ => And.imp_left fun ⟨cells, covers⟩ =>
    ⟨fun c mem => ⟨(cells c mem).1, fun g hg => (each g hg).lineOn (cells c mem).2⟩,
      fun u v lt free => (covers u v lt free).imp_right fun level g hg x l r =>
        (each g hg).determined fun f hf => level f hf x l r⟩

theorem Lively.breaks {cells} (h : Lively fs B cells) (mem : f ∈ fs) : Breaks B f := fun u v free => by
  by_cases lt : u < v
  case neg => exact affineOn_of_le (by grind only)
  rcases h.2 u v lt free with ⟨c, hc, holds⟩ | level
  · obtain ⟨s, t, line⟩ := (h.1 c hc).2 f mem
    exact ⟨s, t, fun x l r => line x (holds x l r)⟩
  · exact ⟨0, f u, fun x l r => (level f mem x l r).trans (by grind only)⟩

/-- Each kink is an end of a cell, since no two constant pieces meet. -/
theorem Live.pieces (h : Live [f] P S) : PiecesAtMost f (minimum P (S * 2 + 1)) := by
  obtain ⟨B, cells, lively, few, fewer⟩ := h
  have breaks := lively.breaks List.mem_cons_self
  unfold minimum
  split
  · exact ⟨B, breaks, few⟩
  obtain ⟨E, short, ends⟩ :
      ∃ E : List K, E.length ≤ cells.length + cells.length ∧ ∀ c ∈ cells, ∀ p, c p → Kink f p → p ∈ E := by
    replace lively := lively.1
    clear fewer
    induction cells with
    | nil => exact ⟨[], by simp⟩
    | cons c cells ih =>
      obtain ⟨E, short, ends⟩ := ih fun c h => lively c (List.mem_cons_of_mem _ h)
      obtain ⟨convex, lines⟩ := lively c List.mem_cons_self
      obtain ⟨s, t, line⟩ := lines f List.mem_cons_self
      have outer (p) (kink : Kink f p) : (∀ x, c x → p ≤ x) ∨ ∀ x, c x → x ≤ p :=
        byContradiction fun inner => by
          simp only [not_or, not_forall] at inner
          obtain ⟨⟨u, hu, _⟩, v, hv, _⟩ := inner
          exact kink u v (by grind only) (by grind only) ⟨s, t, fun x l r => line x (convex u v hu hv x l r)⟩
      have only (R : K → K → Prop) (anti : ∀ x y, R x y → R y x → x = y) :
          ∃ a, ∀ p, c p → (∀ x, c x → R p x) → p = a :=
        if some : ∃ a, c a ∧ ∀ x, c x → R a x
        then some.imp fun a h p hp end' => anti _ _ (end' a h.1) (h.2 p hp)
        else ⟨0, fun p hp end' => absurd ⟨p, hp, end'⟩ some⟩
      obtain ⟨a, least⟩ := only (· ≤ ·) fun _ _ => Std.le_antisymm
      obtain ⟨b, most⟩ := only (fun x y => y ≤ x) fun _ _ l r => Std.le_antisymm r l
      refine ⟨a :: b :: E, by simp; omega, List.forall_mem_cons.2 ⟨fun p hp kink => ?_,
        fun c hc p hp kink => by simp [ends c hc p hp kink]⟩⟩
      rcases outer p kink with h | h
      · simp [least p hp h]
      · simp [most p hp h]
  refine ⟨E, breaks.of_kinks fun p _ kink => ?_, by
    have := (cast_le (K := K)).2 short; rw [cast_add] at this; clear ends; grind only⟩
  obtain ⟨u, v, l, r, near⟩ := exists_near B p
  rcases lively.2 u p l (by clear ends; grind only) with ⟨c, hc, holds⟩ | left
  · exact ends c hc p (holds p (Std.le_of_lt l) (Std.le_refl _)) kink
  rcases lively.2 p v r (by clear ends; grind only) with ⟨c, hc, holds⟩ | right
  · exact ends c hc p (holds p (Std.le_refl _) (Std.le_of_lt r)) kink
  refine absurd ⟨0, f u, fun x _ _ => ?_⟩ (kink u v l r)
  have := left f List.mem_cons_self x
  have := left f List.mem_cons_self p
  have := right f List.mem_cons_self x
  clear ends near
  grind only

/-! ## One layer -/

theorem lively_of_breaks (all : ∀ f ∈ fs, Breaks B f) :
    ∃ cells, Lively fs B cells ∧ cells.length = B.length + 1 := by
  have cell (c : K → Prop) (convex : ∀ u v, c u → c v → Holds c u v)
      (free : ∀ x y, c x → c y → ∀ p ∈ B, p ≤ x ∨ y ≤ p) : Cell fs c :=
    ⟨convex, fun f mem => ((all f mem).line_on free).imp fun _ => .imp fun _ line x h =>
      line x x x h h (Std.le_refl _) (Std.le_refl _)⟩
  refine ⟨(fun x => ∀ p ∈ B, x ≤ p) :: B.map fun q x => q ≤ x ∧ ∀ p ∈ B, q < p → x ≤ p,
    ⟨List.forall_mem_cons.2 ⟨?_, List.forall_mem_map.2 fun q _ => ?_⟩, fun u v _ free => .inl ?_⟩, by simp⟩
  · exact cell _ (fun _ _ _ h _ _ r p hp => Std.le_trans r (h p hp)) fun _ _ _ h p hp => .inr (h p hp)
  · exact cell _ (fun _ _ a b _ l r => ⟨Std.le_trans a.1 l, fun p hp lt => Std.le_trans r (b.2 p hp lt)⟩)
      fun _ _ a b p hp => by have := b.2 p hp; have := a.1; clear cell all a b; grind only
  clear cell all
  by_cases none : B.filter (· ≤ u) = []
  · simp only [List.filter_eq_nil_iff, decide_eq_true_eq] at none
    exact ⟨_, List.mem_cons_self, fun x _ _ p hp => by grind only⟩
  obtain ⟨q, mem, last⟩ := exists_greatest none
  simp only [List.mem_filter, decide_eq_true_eq] at mem last
  exact ⟨_, List.mem_cons_of_mem _ (List.mem_map_of_mem mem.1), fun x l _ =>
    ⟨Std.le_trans mem.2 l, fun p hp _ => by have := last p; have := free p hp; clear none last free; grind only⟩⟩

/-- A ReLU splits a cell into the parts where it is on and off. -/
theorem Cell.split (cell : Cell fs c) (line : LineOn c f) : ∃ (z : K) (on off : K → Prop),
    Cell ((fun x => relu (f x)) :: fs) on ∧ Cell ((fun x => relu (f x)) :: fs) off ∧
    (∀ x, off x → c x ∧ relu (f x) = 0) ∧
    ∀ u v, z ≤ u ∨ v ≤ z → Holds c u v → Holds on u v ∨ Holds off u v := by
  obtain ⟨s, t, line⟩ := line
  obtain ⟨z, keeps⟩ := line_keeps_sign s t
  have half (a b : K) (top : LineOn (fun x => c x ∧ 0 ≤ a * x + b) fun x => relu (f x)) :
      Cell ((fun x => relu (f x)) :: fs) fun x => c x ∧ 0 ≤ a * x + b :=
    ⟨fun u v ⟨hu, _⟩ ⟨hv, _⟩ x l r => ⟨cell.1 u v hu hv x l r, by
        have := @mul_nonneg K _ a (x - u); have := @mul_nonneg K _ (-a) (v - x)
        clear line keeps; grind only⟩,
      List.forall_mem_cons.2 ⟨top, fun g mem =>
        (cell.2 g mem).imp fun _ => .imp fun _ h x hx => h x hx.1⟩⟩
  have off (x) (h : c x ∧ 0 ≤ -s * x + -t) : relu (f x) = 0 := by
    rw [line x h.1]; clear half keeps line; grind only [relu, maximum]
  refine ⟨z, _, _, half s t ⟨s, t, fun x h => ?_⟩,
    half (-s) (-t) ⟨0, 0, fun x h => (off x h).trans (by grind only)⟩, fun x h => ⟨h.1, off x h⟩,
    fun u v side holds => (keeps u v side).imp (fun sign x l r => ⟨holds x l r, sign x l r⟩)
      fun sign x l r => ⟨holds x l r, by have := sign x l r; clear half off keeps line sign; grind only⟩⟩
  simp only [line x h.1]
  clear half keeps line off
  grind only [relu, maximum]

/-- However ReLUs are tied, they take each pattern on one cell, and are all off on one of these. -/
theorem Neurons.patterns {chain : Nat} (layer : Neurons kind .relu chain [fun x => x] fs) :
    ∃ (B : List K) (cells : List (K → Prop)) (dead : K → Prop),
      B.length + 1 = 2 ^ fs.length ∧ cells.length + 1 = 2 ^ fs.length ∧ (∀ c ∈ dead :: cells, Cell fs c) ∧
      (∀ x, dead x → ∀ f ∈ fs, f x = 0) ∧
      ∀ u v, (∀ p ∈ B, p ≤ u ∨ v ≤ p) → ∃ c ∈ dead :: cells, Holds c u v := by
  induction layer with
  | nil => exact ⟨[], [], fun _ => True, rfl, rfl, by simp [Cell, Holds], by simp, by simp [Holds]⟩
  | @cons earlier g _ affine ih =>
    obtain ⟨B, cells, dead, few, fewer, all, zero, covers⟩ := ih
    have split (c) (cell : Cell earlier c) := cell.split (f := fun x => g 0 x - link kind chain earlier x)
      (((((affine_link (kind := kind) (chain := chain) earlier).mono fun _ => List.mem_cons_of_mem (fun x => x)).mix (-1)
        ((affine 0).mono fun f h => (mem_reads.1 h).elim (by simp +contextual) (by simp +contextual))).congr
        (by grind only)).lineOn (List.forall_mem_cons.2 ⟨⟨1, 0, by grind only⟩, cell.2⟩))
    obtain ⟨z, on, off, hon, hoff, inside, halves⟩ := split dead (all _ List.mem_cons_self)
    obtain ⟨Z, parts, short, count, good, finer⟩ : ∃ (Z : List K) (parts : List (K → Prop)),
        Z.length = cells.length ∧ parts.length = 2 * cells.length ∧
        (∀ c ∈ parts, Cell ((fun x => Depthsep.relu (g 0 x - link kind chain earlier x)) :: earlier) c) ∧
        ∀ u v, (∀ p ∈ Z, p ≤ u ∨ v ≤ p) → ∀ c ∈ cells, Holds c u v → ∃ d ∈ parts, Holds d u v := by
      replace all := (List.forall_mem_cons.1 all).2
      clear fewer covers
      induction cells with
      | nil => exact ⟨[], [], by simp⟩
      | cons c cells ih =>
        obtain ⟨Z, parts, short, count, good, finer⟩ := ih (List.forall_mem_cons.1 all).2
        obtain ⟨z, on, off, hon, hoff, _, halves⟩ := split c (all _ List.mem_cons_self)
        refine ⟨z :: Z, on :: off :: parts, by simp [short], by simp; omega,
          by simpa using ⟨hon, hoff, good⟩, fun u v free => ?_⟩
        obtain ⟨side, free⟩ := List.forall_mem_cons.1 free
        exact List.forall_mem_cons.2 ⟨fun h => (halves u v side h).elim (⟨on, by simp, ·⟩) (⟨off, by simp, ·⟩),
          fun c mem h => (finer u v free c mem h).imp fun _ => And.imp_left (by simp +contextual)⟩
    refine ⟨z :: (Z ++ B), on :: parts, off, by simp; omega, by simp; omega,
      List.forall_mem_cons.2 ⟨hoff, List.forall_mem_cons.2 ⟨hon, good⟩⟩,
      fun x h => List.forall_mem_cons.2 ⟨(inside x h).2, zero x (inside x h).1⟩, fun u v free => ?_⟩
    obtain ⟨side, free⟩ := List.forall_mem_cons.1 free
    obtain ⟨new, old⟩ := List.forall_mem_append.1 free
    obtain ⟨c, mem, holds⟩ := covers u v old
    rcases List.mem_cons.1 mem with rfl | mem
    · exact (halves u v side holds).elim (⟨on, by simp, ·⟩) (⟨off, by simp, ·⟩)
    · exact (finer u v new c mem holds).imp fun _ => And.imp_left (by simp +contextual)

/-- What the next layer can read a mix of. -/
def handed (kind : Kind) (inputs neurons : List (K → K)) : List (K → K) :=
  if kind = .residual ∨ kind = .densenet then neurons ++ inputs else neurons

/-- One layer cuts a line into at most `p` pieces, of which at most `s` are live. -/
def CutsLive (kind : Kind) (σ : Activation) (l : Layer) (p s : K) : Prop :=
  ∀ neurons, Neurons kind σ l.chain [fun x => x] neurons → neurons.length = l.width →
    Live (handed kind [fun x => x] neurons) p s

theorem AtMost.common (h : AtMost ⟨kind, σ, [l]⟩ p) (layer : Neurons kind σ l.chain [fun x => x] fs)
    (width : fs.length = l.width) : ∃ B : List K, (B.length : K) + 1 ≤ p ∧ ∀ f ∈ fs, Breaks B f := by
  have each (m) (mix : Affine fs m) : PiecesAtMost m p := by
    have bound {next f} (hands : HandsOn kind _ fs next) (output : Affine next f) :=
      h f (outputs_cons.2 ⟨_, _, layer, width, hands, outputs_nil.2 output⟩)
    cases kind
    case residual =>
      exact (bound (handsOn_residual.2 ⟨m, mix, rfl⟩) (.source List.mem_cons_self)).imp fun _ =>
        And.imp_left fun breaks => (breaks.sub breaks_id).congr (by grind only)
    all_goals exact bound rfl (mix.mono (by simp +contextual))
  obtain ⟨mix, affine, worst⟩ :=
    exists_worst_mix fun f mem => (each f (.source mem)).imp fun _ h => h.1
  exact (each mix affine).imp fun B h => ⟨h.2, worst B h.1⟩

theorem AtMost.live (h : AtMost ⟨kind, σ, [l]⟩ p) : CutsLive kind σ l p p := fun fs layer width => by
  obtain ⟨B, few, all⟩ := h.common layer width
  obtain ⟨cells, lively, count⟩ := lively_of_breaks (fs := handed kind [fun x => x] fs) (B := B) (by
    unfold handed; split
    · exact List.forall_mem_append.2 ⟨all, List.forall_mem_singleton.2 breaks_id⟩
    · exact all)
  exact ⟨B, cells, lively, few, by rwa [count, cast_succ]⟩

theorem AtMost.live_relu (h : AtMost ⟨kind, .relu, [l]⟩ p) (plain : ¬(kind = .residual ∨ kind = .densenet)) :
    CutsLive kind .relu l p (minimum p (2 ^ l.width - 1)) := fun fs layer width => by
  rw [handed, if_neg plain]
  obtain ⟨B, few, all⟩ := h.common layer width
  have two : ((2 ^ l.width : Nat) : K) = 2 ^ l.width := by
    rw [cast_pow, cast_succ, cast_one]; congr 1; grind only
  rw [← two]
  clear two
  by_cases short : B.length + 1 + 1 ≤ 2 ^ l.width
  · obtain ⟨cells, lively, count⟩ := lively_of_breaks all
    replace short := (cast_le (K := K)).2 short
    simp only [cast_succ] at short
    generalize ((2 ^ l.width : Nat) : K) = n at short
    exact ⟨B, cells, lively, few, by rw [count, cast_succ]; grind only [minimum]⟩
  obtain ⟨C, cells, dead, many, count, good, zero, covers⟩ := layer.patterns
  rw [width] at many count
  have less := (cast_le (K := K) (a := C.length) (b := B.length)).2 (by omega)
  rw [← many, cast_succ]
  refine ⟨C, cells, ⟨(List.forall_mem_cons.1 good).2, fun u v lt free => ?_⟩, by grind only, by
    rw [show cells.length = C.length by omega]; clear short many count; grind only [minimum]⟩
  obtain ⟨c, mem, holds⟩ := covers u v free
  rcases List.mem_cons.1 mem with rfl | mem
  · exact .inr fun f hf x l r => (zero x (holds x l r) f hf).trans
      (zero u (holds u (Std.le_refl _) (Std.le_of_lt lt)) f hf).symm
  · exact .inl ⟨c, mem, holds⟩

/-- One hardtanh neuron is constant on both sides of one cell. -/
theorem live_hardtanh (kind : Kind) (chain : Nat) (plain : ¬(kind = .residual ∨ kind = .densenet)) :
    CutsLive kind .hardtanh ⟨1, chain⟩ (3 : K) 1 := fun fs layer width => by
  rw [handed, if_neg plain]
  cases layer with
  | nil => cases width
  | @cons earlier g _ affine =>
    obtain rfl : earlier = [] := by simpa using width
    obtain ⟨s, t, line⟩ := Affine.single (s := fun x : K => x) (by simpa [reads] using affine 0)
    obtain ⟨a, low⟩ := line_keeps_sign s (t + 1)
    obtain ⟨b, high⟩ := line_keeps_sign s (t - 1)
    simp only [Activation.apply, show link kind chain [] = fun _ : K => (0 : K) by funext; simp [link], line]
    clear affine line width
    refine ⟨[a, b], [fun x => -1 ≤ s * x + t ∧ s * x + t ≤ 1], ⟨List.forall_mem_singleton.2
      ⟨fun u v _ _ x _ _ => ?_, List.forall_mem_singleton.2 ⟨s, t, fun x _ => ?_⟩⟩, fun u v lt free => ?_⟩,
      by simp only [List.length, cast_succ, cast_zero]; clear low high; grind only,
      Std.le_of_eq cast_one⟩
    · have := @mul_nonneg K _ s (x - u); have := @mul_nonneg K _ (-s) (v - x)
      have := @mul_nonneg K _ s (v - x); have := @mul_nonneg K _ (-s) (x - u)
      clear low high; grind only
    · clear low high; grind only [minimum, maximum]
    replace low := low u v (free a (by simp))
    replace high := high u v (free b (by simp))
    have start := Std.le_of_lt lt
    clear free
    obtain low | low := low.symm
    · refine .inr (List.forall_mem_singleton.2 fun x l r => ?_)
      have := low x l r; have := low u (Std.le_refl _) start
      clear low high; grind only [minimum, maximum]
    obtain high | high := high
    · refine .inr (List.forall_mem_singleton.2 fun x l r => ?_)
      have := high x l r; have := high u (Std.le_refl _) start
      clear low high; grind only [minimum, maximum]
    · exact .inl ⟨_, List.mem_cons_self, fun x l r => by
        have := low x l r; have := high x l r; clear low high; grind only⟩

/-! ## Layer after layer -/

/-- On one cell, a layer is a layer that reads a line. -/
theorem CutsLive.onCell {neurons} (h : CutsLive kind σ l p s) (cell : Cell fs c)
    (layer : Neurons kind σ l.chain fs neurons) (width : neurons.length = l.width) :
    ∃ (Z : List K) (parts : List (K → Prop)), (Z.length : K) + 1 ≤ p ∧ (parts.length : K) ≤ s ∧
      (∀ d ∈ parts, Cell (handed kind fs neurons) d) ∧ ∀ u v, u < v → (∀ p ∈ Z, p ≤ u ∨ v ≤ p) →
        Holds c u v → (∃ d ∈ parts, Holds d u v) ∨ Level (handed kind fs neurons) u v := by
  have lines : Expresses (fun x y => y = x ∧ c x) fs [fun x : K => x] := fun f mem =>
    let ⟨a, b, line⟩ := cell.2 f mem
    ⟨_, (Affine.source List.mem_cons_self).scale a b, fun x y ⟨same, hx⟩ => same ▸ line x hx⟩
  obtain ⟨copies, again, length, known, _⟩ := layer.transport lines
  have all : Expresses (fun x y => y = x ∧ c x) (handed kind fs neurons) (handed kind [fun x => x] copies) := by
    unfold handed; split
    · exact known.append lines
    · exact known
  obtain ⟨Z, parts, ⟨good, covers⟩, few, fewer⟩ := h copies again (length.trans width)
  refine ⟨Z, parts.map fun d x => c x ∧ d x, few, by simpa using fewer, List.forall_mem_map.2 fun d mem =>
    ⟨fun u v a b x l r => ⟨cell.1 u v a.1 b.1 x l r, (good d mem).1 u v a.2 b.2 x l r⟩, fun f hf => ?_⟩,
    fun u v lt free holds => (covers u v lt free).imp (fun ⟨d, mem, inside⟩ =>
      ⟨_, List.mem_map_of_mem mem, fun x l r => ⟨holds x l r, inside x l r⟩⟩) fun level f hf x l r => ?_⟩
  all_goals obtain ⟨g, mix, same⟩ := all f hf
  · exact (mix.lineOn (good d mem).2).imp fun _ => .imp fun _ line x hx =>
      (same x x ⟨rfl, hx.1⟩).trans (line x hx.2)
  · show f x = f u
    rw [same x x ⟨rfl, holds x l r⟩, same u u ⟨rfl, holds u (Std.le_refl _) (Std.le_of_lt lt)⟩]
    exact mix.determined fun f hf => level f hf x l r

theorem Live.layer {neurons} (h : Live fs P S) (cuts : CutsLive kind σ l p s)
    (layer : Neurons kind σ l.chain fs neurons) (width : neurons.length = l.width) :
    Live (handed kind fs neurons) (P + (p - 1) * S) (S * s) := by
  obtain ⟨B, cells, ⟨good, covers⟩, few, fewer⟩ := h
  obtain ⟨Z, parts, short, count, fine, finer⟩ : ∃ (Z : List K) (parts : List (K → Prop)),
      (Z.length : K) ≤ (p - 1) * cells.length ∧ (parts.length : K) ≤ cells.length * s ∧
      (∀ d ∈ parts, Cell (handed kind fs neurons) d) ∧ ∀ u v, u < v → (∀ p ∈ Z, p ≤ u ∨ v ≤ p) →
        ∀ c ∈ cells, Holds c u v → (∃ d ∈ parts, Holds d u v) ∨ Level (handed kind fs neurons) u v := by
    clear covers fewer
    induction cells with
    | nil => exact ⟨[], [], by simp only [List.length_nil, cast_zero]; grind only,
        by simp only [List.length_nil, cast_zero]; grind only, by simp, by simp⟩
    | cons c cells ih =>
      obtain ⟨Z, parts, short, count, fine, finer⟩ := ih (List.forall_mem_cons.1 good).2
      obtain ⟨Y, more, a, b, nice, here⟩ := cuts.onCell (good c List.mem_cons_self) layer width
      clear ih good
      refine ⟨Y ++ Z, more ++ parts, ?_, ?_, List.forall_mem_append.2 ⟨nice, fine⟩, fun u v lt free => ?_⟩
      iterate 2 simp only [List.length_append, List.length_cons, cast_add, cast_one]; clear fine finer nice here; grind only
      obtain ⟨new, old⟩ := List.forall_mem_append.1 free
      exact List.forall_mem_cons.2
        ⟨fun h => (here u v lt new h).imp_left (.imp fun _ => And.imp_left (List.mem_append_left _)),
          fun c mem h => (finer u v lt old c mem h).imp_left (.imp fun _ => And.imp_left (List.mem_append_right _))⟩
  obtain ⟨Y, more, a, b, _⟩ := cuts.onCell (c := fun _ => False)
    ⟨nofun, fun _ _ => ⟨0, 0, nofun⟩⟩ layer width
  have := @mul_nonneg K _ (p - 1) (S - cells.length) (by have := cast_nonneg (K := K) Y.length; grind only) (by grind only)
  have := @mul_nonneg K _ (S - cells.length) s (by grind only) (Std.le_trans (cast_nonneg _) b)
  refine ⟨Z ++ B, parts, ⟨fine, fun u v lt free => ?_⟩,
    by rw [List.length_append, cast_add]; clear finer covers; grind only, by clear finer covers; grind only⟩
  obtain ⟨new, old⟩ := List.forall_mem_append.1 free
  rcases covers u v lt old with ⟨c, mem, holds⟩ | level
  · exact finer u v lt new c mem holds
  refine .inr fun f mem x l r => ?_
  have inputs (f) (hf : f ∈ fs) : f x = f u := level f hf x l r
  unfold handed at mem
  split at mem
  · exact (List.mem_append.1 mem).elim (layer.determined inputs f) (inputs f)
  · exact layer.determined inputs f mem

/-- What the layers `L` hand on has at most `P` pieces, of which at most `S` are live. -/
def Sharp (kind : Kind) (σ : Activation) (L : List Layer) (P S : K) : Prop :=
  ∀ M f, Outputs kind σ (L ++ M) [fun x : K => x] f →
    ∃ last, OneStream kind last ∧ Live last P S ∧ Outputs kind σ M last f

theorem Sharp.nil (kind : Kind) (σ : Activation) : Sharp kind σ [] (1 : K) 1 := fun _ _ h =>
  let ⟨cells, lively, count⟩ := lively_of_breaks (B := []) (List.forall_mem_singleton.2 (breaks_id (K := K)))
  ⟨_, .single _, ⟨[], cells, lively, by rw [List.length_nil, cast_zero]; grind only,
    by rw [count]; exact Std.le_of_eq cast_one⟩, h⟩

theorem Sharp.mono {Q T : K} (h : Sharp kind σ L P S) (few : P ≤ Q) (fewer : S ≤ T) : Sharp kind σ L Q T :=
  fun M f outputs => (h M f outputs).imp fun _ => And.imp_right <| And.imp_left <|
    .imp fun _ => .imp fun _ => And.imp_right (And.imp (Std.le_trans · few) (Std.le_trans · fewer))

theorem Sharp.layer (h : Sharp kind σ L P S) (cuts : CutsLive kind σ l p s) :
    Sharp kind σ (L ++ [l]) (P + (p - 1) * S) (S * s) := fun M f outputs => by
  obtain ⟨last, one, live, rest⟩ := h (l :: M) f (by simpa using outputs)
  obtain ⟨neurons, next, layer, width, hands, rest⟩ := outputs_cons.1 rest
  refine ⟨next, hands.oneStream one, (live.layer cuts layer width).mix ?_, rest⟩
  cases kind
  case residual | densenet => exact hands.affine one
  all_goals cases hands; exact fun _ => .source

theorem Sharp.repeated (h : Sharp kind σ L P S) (k : Nat) (layer : Nat → Layer)
    (Invariant : Nat → K → K → Prop) (start : Invariant 0 P S)
    (step : ∀ i < k, ∀ M P S, Sharp kind σ M P S → Invariant i P S →
      ∃ Q T, Sharp kind σ (M ++ [layer i]) Q T ∧ Invariant (i + 1) Q T) :
    ∃ P S, Sharp kind σ (L ++ layers k layer) P S ∧ Invariant k P S :=
  through_layers (Sharp kind σ) h k layer Invariant start step

theorem Sharp.atMost (h : Sharp kind σ L P S) : AtMost ⟨kind, σ, L⟩ (minimum P (S * 2 + 1)) :=
  fun f computes =>
    let ⟨_, _, live, output⟩ := h [] f (by simpa using computes_iff.1 computes)
    (live.mix (List.forall_mem_singleton.2 (outputs_nil.1 output))).pieces

end Depthsep
