import Depthsep.Maxout
import Depthsep.Networks
/-! Upper bounds for one layer, from the affine forms that each neuron can take. -/
namespace Depthsep
open Classical
variable {K : Type} [OrderedField K] {kind : Kind} {σ : Activation} {chain width : Nat}
  {B : List K} {g : K → K} {neurons : List (K → K)}

theorem atMost_of_neurons {n : Nat} (count : ∀ neurons : List (K → K),
    Neurons kind σ chain [fun x => x] neurons → neurons.length = width →
      ∃ B : List K, B.length + 1 ≤ n ∧ ∀ h ∈ neurons, Breaks B h) :
    AtMost ⟨kind, σ, [⟨width, chain⟩]⟩ (n : K) := fun f computes => by
  obtain ⟨neurons, next, layer, length, hands, output⟩ := outputs_cons.1 computes
  obtain ⟨B, short, all⟩ := count neurons layer length
  refine ⟨B, ((outputs_nil.1 output).trans (hands.affine (.single _))).breaks ?_,
    by rw [← cast_succ]; exact cast_le.2 short⟩
  exact List.forall_mem_append.2 ⟨all, List.forall_mem_singleton.2 breaks_id⟩

/-- The breakpoints that one neuron can put on one piece of its pre-activations. -/
def Activation.bends : Activation → Nat
  | .hardtanh => 2
  | .maxout rank => rank - 1
  | _ => 1

theorem Activation.breaks (σ : Activation) {g : Nat → K → K} (each : ∀ r, Breaks B (g r)) :
    ∃ Z : List K, Z.length ≤ σ.bends * (B.length + 1) ∧
      Breaks (Z ++ B) fun x => σ.apply fun r => g r x := by
  have scaled (s : K) : Breaks B fun x => s * g 0 x :=
    ((each 0).add s (breaks_const 0)).congr (by grind)
  cases σ with
  | relu => simpa [bends, apply, Depthsep.relu] using (each 0).maximum (breaks_const 0)
  | leaky s => simpa [bends, apply] using (each 0).maximum (scaled (ofRat s))
  | abs =>
    have negative : Breaks B fun x => -g 0 x := (scaled (-1)).congr (by grind)
    simpa [bends, apply, Depthsep.abs] using (each 0).maximum negative
  | hardtanh =>
    obtain ⟨Y, _, low⟩ := (each 0).maximum (breaks_const (-1))
    obtain ⟨Z, _, high⟩ := (each 0).maximum (breaks_const 1)
    refine ⟨Y ++ Z, by simp [bends]; omega, ?_⟩
    exact (((low.mono (by grind)).sub (high.mono (by grind))).add 1 (breaks_const 1)).congr
      (by grind [apply, maximum, minimum])
  | maxout rank => exact breaks_maxout rank each

/-- Without links, each neuron puts its own breakpoints on the line. -/
theorem atMost_plain (plain : kind ≠ .dense ∧ (kind = .linked → chain = 1)) :
    AtMost ⟨kind, σ, [⟨width, chain⟩]⟩ ((σ.bends * width + 1 : Nat) : K) := by
  refine atMost_of_neurons fun neurons layer length => ?_
  subst length
  induction layer with
  | nil => exact ⟨[], by simp⟩
  | @cons earlier g _ affine ih =>
    obtain ⟨B, short, all⟩ := ih
    have unlinked : link kind chain earlier = fun _ => 0 := by
      funext x
      exact if_neg fun ⟨linked, odd⟩ => odd (by rw [plain.2 linked, Nat.mod_one])
    have lines (r) : Breaks [] fun x => g r x - link kind chain earlier x :=
      ((affine r).breaks (by simpa [reads, plain.1] using breaks_id)).sub
        (unlinked ▸ breaks_const 0)
    obtain ⟨Z, few, breaks⟩ := σ.breaks lines
    refine ⟨Z ++ B, by simp at *; grind, List.forall_mem_cons.2
      ⟨breaks.mono (by grind), fun h mem => (all h mem).mono (by grind)⟩⟩

/-- However the neurons are tied, each can do no more than cut every piece that there is. -/
theorem atMost_dense :
    AtMost ⟨kind, σ, [⟨width, chain⟩]⟩ (((σ.bends + 1) ^ width : Nat) : K) := by
  refine atMost_of_neurons fun neurons layer length => ?_
  subst length
  induction layer with
  | nil => exact ⟨[], by simp⟩
  | @cons earlier g _ affine ih =>
    obtain ⟨B, short, all⟩ := ih
    have linked : Breaks B (link kind chain earlier) := by
      unfold link
      split
      · cases earlier
        · exact breaks_const 0
        · exact all _ List.mem_cons_self
      · exact breaks_const 0
    have sums (r) := ((affine r).breaks (B := B) fun s hs => (mem_reads.1 hs).elim
      (fun h => List.mem_singleton.1 h ▸ breaks_id) fun h => all s h.2).sub linked
    obtain ⟨Z, few, breaks⟩ := σ.breaks sums
    have := Nat.mul_le_mul_left (σ.bends + 1) short
    refine ⟨Z ++ B, by simp only [List.length_append, List.length_cons]; grind,
      List.forall_mem_cons.2 ⟨breaks, fun h mem => (all h mem).mono (by grind)⟩⟩

/-- Between the points of `B`, the function `g` follows one of the lines. -/
def HasForms (B : List K) (lines : List (K × K)) (g : K → K) : Prop :=
  ∀ u v, (∀ p ∈ B, p ≤ u ∨ v ≤ p) → ∃ l ∈ lines, ∀ x, u ≤ x → x ≤ v → g x = l.1 * x + l.2

/-- Each form has one zero. After the ReLU, zero is one more form. -/
theorem HasForms.relu {lines : List (K × K)} (h : HasForms B lines g) :
    ∃ Z : List K, Z.length = lines.length ∧ HasForms (Z ++ B) ((0, 0) :: lines) (relu <| g ·) := by
  obtain ⟨zero, keeps⟩ := axiomOfChoice fun l : K × K => line_keeps_sign l.1 l.2
  refine ⟨lines.map zero, by simp, fun u v free => ?_⟩
  obtain ⟨l, mem, line⟩ := h u v fun p hp => free p (by simp [hp])
  rcases keeps l u v (free _ (List.mem_append_left _ (List.mem_map_of_mem mem))) with sign | sign
  · refine ⟨l, by simp [mem], fun x a b => ?_⟩
    have := sign x a b
    grind [Depthsep.relu, maximum]
  · refine ⟨(0, 0), by simp, fun x a b => ?_⟩
    have := sign x a b
    grind [Depthsep.relu, maximum]

/-- The forms of so many linked neurons: the `j`-th of a chain has `j`. -/
def chainForms (chain : Nat) : Nat → Nat
  | 0 => 0
  | j + 1 => chainForms chain j + (j % chain + 1)

theorem succ_mod (j chain : Nat) :
    (j + 1) % chain = j % chain + 1 ∨ (j + 1) % chain = 0 ∧ j % chain + 1 = chain := by
  rcases Nat.eq_zero_or_pos chain with rfl | positive
  · simp
  have := Nat.mod_lt j positive
  rw [← Nat.mod_add_mod]
  by_cases full : j % chain + 1 = chain
  · simp [full]
  · exact .inl (Nat.mod_eq_of_lt (by omega))

theorem atMost_chains :
    AtMost ⟨.linked, .relu, [⟨width, chain⟩]⟩ ((chainForms chain width + 1 : Nat) : K) := by
  refine atMost_of_neurons fun neurons layer length => ?_
  subst length
  suffices ∃ (B : List K) (lines : List (K × K)), B.length = chainForms chain neurons.length ∧
      (∀ h ∈ neurons, Breaks B h) ∧ lines.length = neurons.length % chain + 1 ∧
      HasForms B lines (link .linked chain neurons) by
    obtain ⟨B, _, short, all, _⟩ := this
    exact ⟨B, by omega, all⟩
  have unlinked (B : List K) (neurons : List (K → K)) (start : neurons.length % chain = 0) :
      HasForms B [(0, 0)] (link .linked chain neurons) :=
    fun _ _ _ => ⟨(0, 0), by simp, by simp [link, start]; grind⟩
  induction layer with
  | nil => exact ⟨[], [(0, 0)], rfl, by simp, by simp, unlinked _ _ (by simp)⟩
  | @cons earlier g _ affine ih =>
    obtain ⟨B, lines, short, all, count, forms⟩ := ih
    obtain ⟨a, b, line⟩ := Affine.single (affine 0)
    have before : HasForms B (lines.map fun l => (a - l.1, b - l.2))
        fun x => g 0 x - link .linked chain earlier x := fun u v free =>
      let ⟨l, mem, same⟩ := forms u v free
      ⟨_, List.mem_map_of_mem mem, fun x l r => by simp only [line x, same x l r]; grind⟩
    obtain ⟨Z, few, after⟩ := before.relu
    have size : (Z ++ B).length = chainForms chain (earlier.length + 1) := by
      simp [chainForms, few]; omega
    have breaks : ∀ h ∈ (fun x => relu (g 0 x - link .linked chain earlier x)) :: earlier,
        Breaks (Z ++ B) h := List.forall_mem_cons.2
      ⟨fun u v free => let ⟨l, _, h⟩ := after u v free; ⟨l.1, l.2, h⟩,
        fun h mem => (all h mem).mono (by grind)⟩
    rcases succ_mod earlier.length chain with more | ⟨start, _⟩
    · refine ⟨Z ++ B, (0, 0) :: lines.map fun l => (a - l.1, b - l.2), size, breaks,
        by simp; omega, ?_⟩
      unfold link
      simpa [more, Activation.apply, link] using after
    · exact ⟨Z ++ B, [(0, 0)], size, breaks, by simp [start], unlinked _ _ start⟩

/-- The closed form: `(chain + 1) / 2` for each neuron, less something if the last chain is short. -/
theorem chainForms_eq (chain width : Nat) : (chainForms chain width : K) =
    ((width : K) * (chain + 1) - (width % chain : Nat) * (chain - (width % chain : Nat) : K)) / 2 := by
  induction width with
  | zero => simp only [chainForms, Nat.zero_mod, cast_zero]; grind
  | succ j ih =>
    simp only [chainForms, cast_add, cast_one, ih]
    rcases succ_mod j chain with more | ⟨start, full⟩
    · rw [more, cast_succ]; grind
    · have := congrArg (fun n : Nat => (n : K)) full
      simp only [cast_succ] at this
      rw [start, cast_zero]
      generalize ((j % chain : Nat) : K) = r at *
      rw [← this]
      grind

/-- With any activation, each chain is at worst a dense layer of its own. -/
theorem atMost_groups : AtMost ⟨.linked, σ, [⟨width, chain⟩]⟩
    ((width / chain * ((σ.bends + 1) ^ chain - 1) + (σ.bends + 1) ^ (width % chain) : Nat) : K) := by
  refine atMost_of_neurons fun neurons layer length => ?_
  subst length
  suffices ∃ B C : List K, B.length + 1 ≤ neurons.length / chain * ((σ.bends + 1) ^ chain - 1) +
        (σ.bends + 1) ^ (neurons.length % chain) ∧ (∀ h ∈ neurons, Breaks B h) ∧ (∀ p ∈ C, p ∈ B) ∧
      C.length + 1 ≤ (σ.bends + 1) ^ (neurons.length % chain) ∧ Breaks C (link .linked chain neurons) from
    let ⟨B, _, short, all, _⟩ := this
    ⟨B, short, all⟩
  induction layer with
  | nil => exact ⟨[], [], by simp, by simp, by simp, by simp, (breaks_const 0).congr (by simp [link])⟩
  | @cons earlier g _ affine ih =>
    obtain ⟨B, C, short, all, sub, shorter, linked⟩ := ih
    obtain ⟨Z, few, breaks⟩ := σ.breaks fun r =>
      ((affine r).breaks (B := C) (by simpa [reads] using breaks_id)).sub linked
    replace few := Nat.le_trans few (Nat.mul_le_mul_left _ shorter)
    have within (p) (mem : p ∈ Z ++ C) : p ∈ Z ++ B :=
      List.mem_append.2 ((List.mem_append.1 mem).imp_right (sub p))
    have every := (List.forall_mem_cons (p := Breaks (Z ++ B))).2
      ⟨breaks.mono within, fun h mem => (all h mem).mono fun _ => List.mem_append_right _⟩
    have power := Nat.pow_succ' (m := σ.bends + 1) (n := earlier.length % chain)
    rw [Nat.succ_mul, Nat.succ_eq_add_one] at power
    rcases succ_mod earlier.length chain with more | ⟨start, full⟩
    · refine ⟨Z ++ B, Z ++ C, ?_, every, within, ?_, breaks.congr fun x => ?_⟩
      · simp only [List.length_append, List.length_cons, more,
          Nat.succ_div_of_mod_ne_zero (a := earlier.length) (b := chain) (by omega)]
        omega
      · simp only [List.length_append, List.length_cons, more]; omega
      · rw [link, if_pos (by simp [more])]; rfl
    · refine ⟨Z ++ B, [], ?_, every, by simp, by simp [start], (breaks_const 0).congr (by simp [link, start])⟩
      rw [full] at power
      simp only [List.length_append, List.length_cons, Nat.succ_div_of_mod_eq_zero start, start,
        Nat.add_one_mul (earlier.length / chain), Nat.pow_zero]
      omega

theorem AtMost.mono {A : Architecture} {p q : K} (h : AtMost A p) (le : p ≤ q) : AtMost A q :=
  fun f computes => (h f computes).mono le

theorem forms_plain (kind : Kind) (σ : Activation) (width chain bends : Nat)
    (plain : kind ≠ .dense ∧ (kind = .linked → chain = 1)) (count : σ.bends = bends) :
    AtMost ⟨kind, σ, [⟨width, chain⟩]⟩ ((bends : K) * width + 1) :=
  (atMost_plain plain).mono (by simp only [count, cast_succ, cast_mul]; grind)

theorem forms_dense (kind : Kind) (σ : Activation) (width chain base : Nat)
    (count : σ.bends + 1 = base) : AtMost ⟨kind, σ, [⟨width, chain⟩]⟩ ((base : K) ^ width) := by
  simpa only [count, cast_pow] using atMost_dense (K := K) (σ := σ)

theorem forms_groups (σ : Activation) (width chain base : Nat) (count : σ.bends + 1 = base) :
    AtMost ⟨.linked, σ, [⟨width, chain⟩]⟩
      ((width / chain : Nat) * ((base : K) ^ chain - 1) + (base : K) ^ (width % chain)) := by
  have less : ((base ^ chain - 1 : Nat) : K) = (base : K) ^ chain - 1 := by
    have := cast_succ (K := K) (base ^ chain - 1)
    rw [Nat.sub_add_cancel (Nat.pow_pos (by omega)), cast_pow] at this
    rw [this, Lean.Grind.AddCommGroup.add_sub_cancel]
  simpa only [count, cast_add, cast_mul, cast_pow, less] using
    atMost_groups (K := K) (σ := σ) (width := width) (chain := chain)

theorem forms_linked (width chain : Nat) : AtMost ⟨.linked, .relu, [⟨width, chain⟩]⟩
    (((width : K) * (chain + 1) - (width % chain : Nat) * (chain - (width % chain : Nat) : K)) / 2
      + 1) := by
  simpa only [cast_succ, chainForms_eq] using atMost_chains (K := K)

theorem forms_chain (width chain : Nat) (long : width ≤ chain) :
    AtMost ⟨.linked, .relu, [⟨width, chain⟩]⟩ ((width : K) * (width + 1) / 2 + 1) := by
  refine (forms_linked width chain).mono ?_
  rcases Nat.eq_or_lt_of_le long with rfl | lt
  · rw [Nat.mod_self, cast_zero]; grind only
  · rw [Nat.mod_eq_of_lt lt]; grind only

end Depthsep
