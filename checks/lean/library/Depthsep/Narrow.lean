import Depthsep.Hyperplanes
import Depthsep.Forms
/-! Two plain layers of two ReLUs have at most seven pieces, not the nine that their forms allow. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {f g : K → K} {p q : K}

/-- `f` bends at `p` alone, and is constant on one side of it. -/
def Hinge (p : K) (f : K → K) : Prop := ∃ left right height : K, (left = 0 ∨ right = 0) ∧
  (∀ x, x ≤ p → f x = height + left * (x - p)) ∧ ∀ x, p ≤ x → f x = height + right * (x - p)

theorem hinge_relu (a b : K) : ∃ p, Hinge p fun x => relu (a * x + b) := by
  by_cases flat : a = 0
  · subst flat
    exact ⟨0, 0, 0, relu b, .inl rfl, by grind [relu, maximum], by grind [relu, maximum]⟩
  obtain ⟨p, rfl⟩ : ∃ p, b = -(a * p) := ⟨-b / a, by grind⟩
  by_cases 0 ≤ a
  · exact ⟨p, 0, a, 0, .inl rfl,
      fun x _ => by have := @mul_nonneg K _ a (p - x); grind [relu, maximum],
      fun x _ => by have := @mul_nonneg K _ a (x - p); grind [relu, maximum]⟩
  · exact ⟨p, a, 0, 0, .inr rfl,
      fun x _ => by have := @mul_nonneg K _ (-a) (p - x); grind [relu, maximum],
      fun x _ => by have := @mul_nonneg K _ (-a) (x - p); grind [relu, maximum]⟩

theorem Hinge.scale (w c : K) (h : Hinge p f) : Hinge p fun x => w * f x + c := by
  obtain ⟨l, r, y, flat, left, right⟩ := h
  exact ⟨w * l, w * r, w * y + c, flat.imp (by grind) (by grind),
    fun x h => by simp only [left x h]; grind, fun x h => by simp only [right x h]; grind⟩

theorem Hinge.breaks (h : Hinge p f) : Breaks [p] f := fun u v free => by
  obtain ⟨l, r, y, _, left, right⟩ := h
  rcases free p (by simp) with _ | _
  · exact ⟨r, y - r * p, fun x _ _ => by rw [right x (by grind)]; grind⟩
  · exact ⟨l, y - l * p, fun x _ _ => by rw [left x (by grind)]; grind⟩

/-- Two lines through one point, which both rise or both fall: one keeps its sign on its side. -/
theorem one_side_keeps_sign {s t : K} (y p : K) (agree : 0 ≤ s ∧ 0 ≤ t ∨ s ≤ 0 ∧ t ≤ 0) :
    (∀ u v, v ≤ p → KeepsSign (fun x => y + s * (x - p)) u v) ∨
    ∀ u v, p ≤ u → KeepsSign (fun x => y + t * (x - p)) u v := by
  rcases agree with _ | _ <;> by_cases 0 ≤ y
  · exact .inr fun u v _ => .inl fun x _ _ => by have := @mul_nonneg K _ t (x - p); grind
  · exact .inl fun u v _ => .inr fun x _ _ => by have := @mul_nonneg K _ s (p - x); grind
  · exact .inl fun u v _ => .inl fun x _ _ => by have := @mul_nonneg K _ (-s) (p - x); grind
  · exact .inr fun u v _ => .inr fun x _ _ => by have := @mul_nonneg K _ (-t) (x - p); grind

theorem KeepsSign.congr {u v : K} (h : KeepsSign f u v) (same : ∀ x, u ≤ x → x ≤ v → g x = f x) :
    KeepsSign g u v :=
  h.imp (fun h x l r => same x l r ▸ h x l r) fun h x l r => same x l r ▸ h x l r

/-- Beside its kinks, a sum of two hinges needs two zeros only. Its three slopes cannot alternate,
so it is monotone across one kink, and keeps its sign on a piece next to that. -/
theorem Hinge.two_zeros (hf : Hinge p f) (hg : Hinge q g) (ordered : p ≤ q) : ∃ y z : K,
    ∀ u v, (∀ c ∈ [y, z, p, q], c ≤ u ∨ v ≤ c) → KeepsSign (fun x => f x + g x) u v := by
  obtain ⟨l, r, a, flat, fLeft, fRight⟩ := hf
  obtain ⟨l', r', b, flat', gLeft, gRight⟩ := hg
  let Needs (piece : K → K → Prop) (z : K) :=
    ∀ u v, piece u v → z ≤ u ∨ v ≤ z → KeepsSign (fun x => f x + g x) u v
  let Free (piece : K → K → Prop) := ∀ u v, piece u v → KeepsSign (fun x => f x + g x) u v
  have zero (piece : K → K → Prop) (y s c : K)
      (line : ∀ u v, piece u v → ∀ x, u ≤ x → x ≤ v → f x + g x = y + s * (x - c)) :
      ∃ z, Needs piece z :=
    (line_keeps_sign s (y - s * c)).imp fun z keeps u v inside side =>
      (keeps u v side).congr fun x l r => by rw [line u v inside x l r]; grind
  have first (u v : K) (_ : v ≤ p) (x) (_ : u ≤ x) (_ : x ≤ v) :
      f x + g x = a + b + l' * (p - q) + (l + l') * (x - p) := by
    rw [fLeft x (by grind), gLeft x (by grind)]; grind
  have second (u v : K) (_ : p ≤ u ∧ v ≤ q) (x) (_ : u ≤ x) (_ : x ≤ v) :
      f x + g x = a + b + l' * (p - q) + (r + l') * (x - p) := by
    rw [fRight x (by grind), gLeft x (by grind)]; grind
  have third (u v : K) (_ : q ≤ u) (x) (_ : u ≤ x) (_ : x ≤ v) :
      f x + g x = a + b + r * (q - p) + (r + r') * (x - q) := by
    rw [fRight x (by grind), gRight x (by grind)]; grind
  have free : Free (fun _ v => v ≤ p) ∨ Free (fun u v => p ≤ u ∧ v ≤ q) ∨ Free fun u _ => q ≤ u := by
    by_cases agree : 0 ≤ l + l' ∧ 0 ≤ r + l' ∨ l + l' ≤ 0 ∧ r + l' ≤ 0
    · rcases one_side_keeps_sign (a + b + l' * (p - q)) p agree with keeps | keeps
      · exact .inl fun u v h => (keeps u v h).congr (first u v h)
      · exact .inr (.inl fun u v h => (keeps u v h.1).congr (second u v h))
    · rcases one_side_keeps_sign (s := r + l') (t := r + r') (a + b + r * (q - p)) q
        (by clear zero first second third fLeft fRight gLeft gRight; grind) with keeps | keeps
      · exact .inr (.inl fun u v h => (keeps u v h.2).congr fun x l r =>
          (second u v h x l r).trans (by grind))
      · exact .inr (.inr fun u v h => (keeps u v h).congr (third u v h))
  obtain ⟨z₁, h₁⟩ := zero _ _ _ _ first
  obtain ⟨z₂, h₂⟩ := zero _ _ _ _ second
  obtain ⟨z₃, h₃⟩ := zero _ _ _ _ third
  simp only [List.forall_mem_cons]
  rcases free with free | free | free
  · exact ⟨z₂, z₃, fun u v ⟨y, z, hp, hq, _⟩ =>
      hp.elim (fun hp => hq.elim (h₃ u v · z) (h₂ u v ⟨hp, ·⟩ y)) (free u v)⟩
  · exact ⟨z₁, z₃, fun u v ⟨y, z, hp, hq, _⟩ =>
      hp.elim (fun hp => hq.elim (h₃ u v · z) (free u v ⟨hp, ·⟩)) (h₁ u v · y)⟩
  · exact ⟨z₁, z₂, fun u v ⟨y, z, hp, hq, _⟩ =>
      hp.elim (fun hp => hq.elim (free u v) (h₂ u v ⟨hp, ·⟩ z)) (h₁ u v · y)⟩

/-- So a ReLU that reads two hinges adds at most two breakpoints to theirs. -/
theorem Hinge.relu_breaks {sum : K → K} (hf : Hinge p f) (hg : Hinge q g) (mix : Affine [f, g] sum) :
    ∃ y z : K, Breaks [y, z, p, q] (relu <| sum ·) := by
  obtain ⟨v, rest, mixG, sameF⟩ := mix.uncons
  obtain ⟨w, c, sameG⟩ := mixG.single
  obtain ⟨y, z, keeps⟩ : ∃ y z : K,
      ∀ u v, (∀ c ∈ [y, z, p, q], c ≤ u ∨ v ≤ c) → KeepsSign sum u v := by
    rcases Std.le_total (a := p) (b := q) with ordered | ordered
    · obtain ⟨y, z, keeps⟩ := (hf.scale v 0).two_zeros (hg.scale w c) ordered
      exact ⟨y, z, fun _ _ free => (keeps _ _ free).congr fun x _ _ => by rw [sameF, sameG]; grind⟩
    · obtain ⟨y, z, keeps⟩ := (hg.scale w c).two_zeros (hf.scale v 0) ordered
      exact ⟨y, z, fun _ _ free => (keeps _ _ fun c _ => free c (by grind)).congr fun x _ _ => by
        rw [sameF, sameG]; grind⟩
  have breaks : Breaks [y, z, p, q] sum := mix.breaks <| List.forall_mem_cons.2
    ⟨hf.breaks.mono (by simp), List.forall_mem_singleton.2 (hg.breaks.mono (by simp))⟩
  refine ⟨y, z, fun u v free => ?_⟩
  rcases keeps u v free with sign | sign
  · exact (breaks u v free).congr fun x l r => by
      have := sign x l r
      clear keeps sign free sameF sameG
      grind [relu, maximum]
  · exact ⟨0, 0, fun x l r => (if_pos (sign x l r)).trans (by grind)⟩

/-- Each neuron of a plain layer is a ReLU of a mix of the inputs. -/
theorem Neurons.plain {X : Type} {chain : Nat} {inputs neurons : List (X → K)}
    (h : Neurons .feedforward .relu chain inputs neurons) :
    ∀ s ∈ neurons, ∃ g, Affine inputs g ∧ s = (Depthsep.relu <| g ·) := by
  induction h with
  | nil => nofun
  | cons g _ affine ih =>
    exact List.forall_mem_cons.2 ⟨⟨_, (affine 0).congr (by simp [link]; grind), rfl⟩, ih⟩

theorem two_by_two (c d : Nat) : AtMost ⟨.feedforward, .relu, [⟨2, c⟩, ⟨2, d⟩]⟩ (7 : K) := by
  intro output computes
  obtain ⟨first, _, layer, width, ⟨⟩, rest⟩ := outputs_cons.1 computes
  obtain ⟨second, _, layer', width', ⟨⟩, rest⟩ := outputs_cons.1 rest
  have hinges (s) (mem : s ∈ first) : ∃ p, Hinge p s := by
    obtain ⟨g, affine, rfl⟩ := layer.plain s mem
    obtain ⟨a, b, line⟩ := affine.single
    simpa only [line] using hinge_relu a b
  match first, width, second, width' with
  | [f, g], _, [s, t], _ =>
    obtain ⟨p, hf⟩ := hinges f (by simp)
    obtain ⟨q, hg⟩ := hinges g (by simp)
    obtain ⟨_, mixS, rfl⟩ := layer'.plain s (by simp)
    obtain ⟨_, mixT, rfl⟩ := layer'.plain t (by simp)
    obtain ⟨y, z, hs⟩ := hf.relu_breaks hg mixS
    obtain ⟨y', z', ht⟩ := hf.relu_breaks hg mixT
    refine ⟨[y, z, y', z', p, q], (outputs_nil.1 rest).breaks <| List.forall_mem_cons.2
      ⟨hs.mono (by simp), List.forall_mem_singleton.2 (ht.mono (by simp))⟩, ?_⟩
    simp only [List.length_cons, List.length_nil, cast_succ, cast_zero]
    grind

end Depthsep
