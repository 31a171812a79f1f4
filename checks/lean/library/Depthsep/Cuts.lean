import Depthsep.Hyperplanes
import Depthsep.Forms
/-! One layer with several inputs cuts a convex set into few parts, and is affine on each. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {n r a b chain width : Nat} {kind : Kind} {σ : Activation}
  {R P Q : (Fin n → K) → Prop} {Good Fine : ((Fin n → K) → Prop) → Prop}
  {basis inputs forms neurons : List ((Fin n → K) → K)} {f : (Fin n → K) → K}

/-- The set `R` is the union of at most `count` convex parts, each of which is `Good`. -/
def Cover (R : (Fin n → K) → Prop) (count : Nat) (Good : ((Fin n → K) → Prop) → Prop) : Prop :=
  ∃ parts : List ((Fin n → K) → Prop), parts.length ≤ count ∧ (∀ x, R x → ∃ P ∈ parts, P x) ∧
    ∀ P ∈ parts, Convex P ∧ (∀ x, P x → R x) ∧ Good P

theorem Cover.one (convex : Convex R) (good : Good R) : Cover R 1 Good :=
  ⟨[R], by simp, by simp, List.forall_mem_singleton.2 ⟨convex, fun _ h => h, good⟩⟩

theorem Cover.imp (h : Cover R a Good) (each : ∀ P, (∀ x, P x → R x) → Good P → Fine P) :
    Cover R a Fine :=
  Exists.imp (fun _ ⟨few, all, good⟩ => ⟨few, all, fun P mem =>
    let ⟨convex, part, good⟩ := good P mem
    ⟨convex, part, each P part good⟩⟩) h

/-- When each part is cut again, the counts multiply. -/
theorem Cover.refine (h : Cover R a Good)
    (each : ∀ P, Convex P → (∀ x, P x → R x) → Good P → Cover P b Fine) : Cover R (a * b) Fine := by
  obtain ⟨parts, few, all, good⟩ := h
  suffices ∃ finer : List ((Fin n → K) → Prop), finer.length ≤ parts.length * b ∧
      (∀ P ∈ parts, ∀ x, P x → ∃ Q ∈ finer, Q x) ∧
      ∀ Q ∈ finer, Convex Q ∧ (∀ x, Q x → R x) ∧ Fine Q by
    obtain ⟨finer, fewer, covers, fine⟩ := this
    exact ⟨finer, Nat.le_trans fewer (Nat.mul_le_mul_right b few),
      fun x hx => let ⟨P, mem, inside⟩ := all x hx; covers P mem x inside, fine⟩
  clear few all
  induction parts with
  | nil => exact ⟨[], by simp⟩
  | cons P parts ih =>
    obtain ⟨⟨convex, part, first⟩, rest⟩ := List.forall_mem_cons.1 good
    obtain ⟨old, few, covers, fine⟩ := ih rest
    obtain ⟨new, fewer, coversP, fineP⟩ := each P convex part first
    refine ⟨new ++ old, by simp [Nat.succ_mul]; omega, List.forall_mem_cons.2 ⟨?_, ?_⟩,
      List.forall_mem_append.2 ⟨fun Q mem => ?_, fine⟩⟩
    · exact fun x hx => (coversP x hx).imp fun _ h => ⟨List.mem_append_left _ h.1, h.2⟩
    · exact fun Q mem x hx => (covers Q mem x hx).imp fun _ h => ⟨List.mem_append_right _ h.1, h.2⟩
    · obtain ⟨convex, inside, fine⟩ := fineP Q mem
      exact ⟨convex, fun x hx => part x (inside x hx), fine⟩

/-- The function `f` is positive on all of `P`, or nowhere on it. -/
def OneSide (P : (Fin n → K) → Prop) (f : (Fin n → K) → K) : Prop :=
  (∀ x, P x → 0 < f x) ∨ ∀ x, P x → f x ≤ 0

theorem OneSide.on (h : OneSide P f) (part : ∀ x, Q x → P x) : OneSide Q f :=
  h.imp (fun h x hx => h x (part x hx)) fun h x hx => h x (part x hx)

/-- At most `r` affine functions of the input. What reads only these sees `r` dimensions. -/
structure Chart (r : Nat) (basis : List ((Fin n → K) → K)) : Prop where
  rank : basis.length ≤ r
  affine : ∀ s ∈ basis, Affine (coordinates n) s

/-- Zaslavsky's bound, for the regions themselves. -/
theorem Chart.cover (chart : Chart r basis) (convex : Convex R) (mix : ∀ h ∈ forms, Affine basis h) :
    Cover R (binomialSum forms.length r) fun P => ∀ h ∈ forms, OneSide P h := by
  have affine (h) (mem : h ∈ forms) := (mix h mem).trans chart.affine
  obtain ⟨patterns, few, all⟩ := zaslavsky convex chart.rank affine fun h mem => (mix h mem).spanned
  refine ⟨patterns.map fun p x => R x ∧ pattern forms x = p, by simpa,
    fun x hx => ⟨_, List.mem_map_of_mem (all x hx), hx, rfl⟩, List.forall_mem_map.2 fun p _ =>
    ⟨convex.and (convex_pattern affine p), fun _ h => h.1, fun h mem => ?_⟩⟩
  by_cases some : ∃ y, pattern forms y = p ∧ 0 < h y
  · obtain ⟨y, rfl, above⟩ := some
    exact .inl fun x hx => (pattern_eq.1 hx.2 h mem).2 above
  · exact .inr fun x hx => Std.not_lt.1 fun above => some ⟨x, hx.2, above⟩

/-- On `P` the neuron `f` is affine and, if it is a ReLU, stays on or stays off. -/
def Steady (σ : Activation) (basis : List ((Fin n → K) → K)) (P : (Fin n → K) → Prop)
    (f : (Fin n → K) → K) : Prop := Spanned basis P f ∧ (σ = .relu → OneSide P f)

theorem Steady.on (h : Steady σ basis P f) (part : ∀ x, Q x → P x) : Steady σ basis Q f :=
  ⟨h.1.on part, fun relu => (h.2 relu).on part⟩

theorem steady_relu {t : (Fin n → K) → K} (mix : Affine basis t) (side : OneSide P t)
    (same : ∀ x, P x → f x = t x) : Steady .relu basis P (relu <| f ·) := by
  rcases side with side | side
  · exact ⟨⟨t, mix, by grind [relu, maximum]⟩, fun _ => .inl (by grind [relu, maximum])⟩
  · exact ⟨⟨_, .bias 0, by grind [relu, maximum]⟩, fun _ => .inr (by grind [relu, maximum])⟩

/-- Maxout alone has several pre-activations, and does not bend along whole hyperplanes. -/
def Activation.single : Activation → Bool
  | .maxout _ => false
  | _ => true

/-- A neuron whose pre-activation is `t` bends only along a few level sets of `t`. -/
theorem Activation.levels (single : σ.single) {t : (Fin n → K) → K} (mix : Affine basis t) :
    ∃ forms : List ((Fin n → K) → K), forms.length = σ.bends ∧ (∀ h ∈ forms, Affine [t] h) ∧
      ∀ P (g : Nat → (Fin n → K) → K), (∀ h ∈ forms, OneSide P h) → (∀ x, P x → g 0 x = t x) →
        Steady σ basis P fun x => σ.apply fun r => g r x := by
  have self : Affine [t] t := .source List.mem_cons_self
  cases σ with
  | maxout => cases single
  | relu => exact ⟨[t], rfl, by simpa, fun P g sides => steady_relu mix (sides t (by simp))⟩
  | leaky s =>
    refine ⟨[_], rfl, List.forall_mem_singleton.2 (self.scale (1 - ofRat s) 0),
      fun P g sides same => ⟨?_, nofun⟩⟩
    rcases sides _ List.mem_cons_self with side | side
    · exact ⟨t, mix, fun x hx => by have := side x hx; simp only [apply, same x hx]; grind [maximum]⟩
    · refine ⟨_, mix.scale (ofRat s) 0, fun x hx => ?_⟩
      have := side x hx
      simp only [apply, same x hx]
      grind [maximum]
  | abs =>
    refine ⟨[t], rfl, by simpa, fun P g sides same => ⟨?_, nofun⟩⟩
    rcases sides t (by simp) with side | side
    · exact ⟨t, mix, by grind [apply, Depthsep.abs, maximum]⟩
    · exact ⟨_, mix.scale (-1) 0, by grind [apply, Depthsep.abs, maximum]⟩
  | hardtanh =>
    refine ⟨[fun x => 1 * t x + 1, fun x => 1 * t x + -1], rfl, by simp [self.scale],
      fun P g sides same => ⟨?_, nofun⟩⟩
    simp only [List.forall_mem_cons] at sides
    obtain ⟨low | low, high | high, _⟩ := sides
    · exact ⟨_, .bias 1, by grind [apply, minimum, maximum]⟩
    · exact ⟨t, mix, by grind [apply, minimum, maximum]⟩
    all_goals exact ⟨_, .bias (-1), by grind [apply, minimum, maximum]⟩

/-- Where its inputs span `r` dimensions, the layer is steady on at most `count` convex parts. -/
def CutsInto (K : Type) [OrderedField K] (kind : Kind) (σ : Activation) (l : Layer) (r count : Nat) :
    Prop :=
  ∀ n (basis inputs neurons : List ((Fin n → K) → K)) R, Chart r basis → Convex R →
    (∀ s ∈ inputs, Spanned basis R s) → Neurons kind σ l.chain inputs neurons →
    neurons.length = l.width → Cover R count fun P => ∀ h ∈ neurons, Steady σ basis P h

/-- However the neurons are tied, each can do no more than cut every part that there is. -/
theorem cutsInto_patterns (single : σ.single) :
    CutsInto K kind σ ⟨width, chain⟩ r ((σ.bends + 1) ^ width) := by
  rintro n basis inputs neurons R chart convex spanned layer ⟨⟩
  induction layer with
  | nil => exact .one convex nofun
  | @cons earlier g _ affine ih =>
    refine ih.refine fun P convex part steady => ?_
    have linked : Spanned basis P (link kind chain earlier) := by
      unfold link
      split
      · cases earlier
        · exact (Affine.bias 0).spanned
        · exact (steady _ List.mem_cons_self).1
      · exact (Affine.bias 0).spanned
    obtain ⟨u, mixU, sameU⟩ := linked
    obtain ⟨v, mixV, sameV⟩ := (affine 0).spanned.trans (S := P) (basis := basis) fun s hs =>
      (mem_reads.1 hs).elim (fun h => (spanned s h).on part) fun h => (steady s h.2).1
    have mix := mixU.mix (-1) mixV
    obtain ⟨forms, count, levels, neuron⟩ := σ.levels single mix
    have line : Chart 1 [_] := ⟨by simp, List.forall_mem_singleton.2 (mix.trans chart.affine)⟩
    have cover := line.cover convex levels
    rw [binomialSum_one, count] at cover
    exact cover.imp fun Q part sides => List.forall_mem_cons.2
      ⟨neuron Q (fun r x => g r x - link kind chain earlier x) sides fun x hx => by
        simp only [sameU x (part x hx), sameV x (part x hx)]; grind,
      fun h mem => (steady h mem).on part⟩

/-- Without links, each neuron brings hyperplanes of its own. -/
theorem cutsInto_plain (single : σ.single) (plain : kind ≠ .dense ∧ (kind = .linked → chain = 1)) :
    CutsInto K kind σ ⟨width, chain⟩ r (binomialSum (σ.bends * width) r) := by
  rintro n basis inputs neurons R chart convex spanned layer ⟨⟩
  suffices ∃ forms : List ((Fin n → K) → K), forms.length = σ.bends * neurons.length ∧
      (∀ h ∈ forms, Affine basis h) ∧ ∀ P, (∀ x, P x → R x) → (∀ h ∈ forms, OneSide P h) →
      ∀ h ∈ neurons, Steady σ basis P h by
    obtain ⟨forms, count, mix, steady⟩ := this
    exact count ▸ (chart.cover convex mix).imp steady
  induction layer with
  | nil => exact ⟨[], by simp⟩
  | @cons earlier g _ affine ih =>
    obtain ⟨old, count, mixes, steady⟩ := ih
    obtain ⟨t, mix, same⟩ := (affine 0).spanned.trans (S := R) (basis := basis)
      (by simpa [reads, plain.1] using spanned)
    have unlinked (x) : link kind chain earlier x = 0 :=
      if_neg fun ⟨linked, odd⟩ => odd (by rw [plain.2 linked, Nat.mod_one])
    obtain ⟨new, more, levels, neuron⟩ := σ.levels single mix
    refine ⟨new ++ old, by simp [Nat.mul_succ]; omega, List.forall_mem_append.2
      ⟨fun h mem => (levels h mem).trans (by simpa), mixes⟩, fun P part sides => ?_⟩
    rw [List.forall_mem_append] at sides
    exact List.forall_mem_cons.2
      ⟨neuron P (fun r x => g r x - link kind chain earlier x) sides.1 fun x hx => by
        simp only [unlinked, same x (part x hx)]; grind,
      steady P part sides.2⟩

/-- In a chain, a neuron has a hyperplane for each form that its link can take. -/
theorem cutsInto_chains :
    CutsInto K .linked .relu ⟨width, chain⟩ r (binomialSum (chainForms chain width) r) := by
  rintro n basis inputs neurons R chart convex spanned layer ⟨⟩
  suffices ∃ forms links : List ((Fin n → K) → K), forms.length = chainForms chain neurons.length ∧
      links.length = neurons.length % chain + 1 ∧ (∀ h ∈ forms, Affine basis h) ∧
      (∀ h ∈ links, Affine basis h) ∧ ∀ P, (∀ x, P x → R x) → (∀ h ∈ forms, OneSide P h) →
      (∀ h ∈ neurons, Steady .relu basis P h) ∧
      ∃ u ∈ links, ∀ x, P x → link .linked chain neurons x = u x by
    obtain ⟨forms, _, count, _, mix, _, steady⟩ := this
    exact count ▸ (chart.cover convex mix).imp fun P part sides => (steady P part sides).1
  induction layer with
  | nil => exact ⟨[], [fun _ => 0], rfl, by simp, nofun, by simp [Affine.bias], by simp [link]⟩
  | @cons earlier g _ affine ih =>
    obtain ⟨old, links, count, few, mixes, linkMixes, steady⟩ := ih
    obtain ⟨t, mix, same⟩ := (affine 0).spanned.trans (S := R) (basis := basis) spanned
    let new := links.map fun u x => -1 * u x + t x
    have newMixes : ∀ h ∈ new, Affine basis h :=
      List.forall_mem_map.2 fun u mem => (linkMixes u mem).mix (-1) mix
    have size : (new ++ old).length = chainForms chain (earlier.length + 1) := by
      simp [chainForms, new]; omega
    have after (P : (Fin n → K) → Prop) (part : ∀ x, P x → R x)
        (sides : ∀ h ∈ new ++ old, OneSide P h) :
        (∀ h ∈ (fun x => relu (g 0 x - link .linked chain earlier x)) :: earlier,
          Steady .relu basis P h) ∧
        ∃ u ∈ (fun _ => 0) :: new, ∀ x, P x → relu (g 0 x - link .linked chain earlier x) = u x := by
      rw [List.forall_mem_append] at sides
      obtain ⟨steady, u, mem, follows⟩ := steady P part sides.2
      have mem : (fun x => -1 * u x + t x) ∈ new := List.mem_map_of_mem mem
      have sum (x) (hx : P x) : g 0 x - link .linked chain earlier x = -1 * u x + t x := by
        rw [follows x hx, same x (part x hx)]; grind
      refine ⟨List.forall_mem_cons.2 ⟨steady_relu (newMixes _ mem) (sides.1 _ mem) sum, steady⟩, ?_⟩
      rcases sides.1 _ mem with side | side
      · exact ⟨_, .tail _ mem, fun x hx => by rw [sum x hx]; exact if_neg (Std.not_le.2 (side x hx))⟩
      · exact ⟨_, .head _, fun x hx => by rw [sum x hx]; exact if_pos (side x hx)⟩
    have all := List.forall_mem_append.2 ⟨newMixes, mixes⟩
    rcases succ_mod earlier.length chain with more | ⟨start, _⟩
    · refine ⟨_, (fun _ => 0) :: new, size, by simp [new]; omega, all,
        List.forall_mem_cons.2 ⟨.bias 0, newMixes⟩, fun P part sides => ?_⟩
      obtain ⟨steady, u, mem, follows⟩ := after P part sides
      exact ⟨steady, u, mem, fun x hx => (if_pos (by simp [more])).trans (follows x hx)⟩
    · exact ⟨_, [fun _ => 0], size, by simp [start], all, by simp [Affine.bias], fun P part sides =>
        ⟨(after P part sides).1, _, .head _, fun x _ => if_neg (by simp [start])⟩⟩

end Depthsep
