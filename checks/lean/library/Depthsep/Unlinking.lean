import Depthsep.Substitution
/-! The rest of the rule `substitution`: plain layers take the place of chains, or of a stream. -/
namespace Depthsep
variable {K X : Type} [OrderedField K] {L M : List Layer} {depth width other : Nat}
  {inputs new wanted more : List (X → K)} {f : X → K}

/-- So many plain layers of this width can read the `inputs`, and have the `wanted` as mixes. -/
def Plain (width : Nat) : Nat → (inputs wanted : List (X → K)) → Prop
  | 0, inputs, wanted => ∀ s ∈ wanted, Affine inputs s
  | depth + 1, inputs, wanted => ∃ sums : List (X → K), sums.length = width ∧
    (∀ g ∈ sums, Affine inputs g) ∧ Plain width depth (sums.map fun g x => relu (g x)) wanted

theorem Plain.reading (h : Plain width depth inputs wanted) (each : ∀ s ∈ inputs, Affine new s) :
    Plain width depth new wanted := by
  cases depth
  · exact fun s mem => (h s mem).trans each
  · exact Exists.imp (fun _ h => ⟨h.1, fun g mem => (h.2.1 g mem).trans each, h.2.2⟩) h

theorem Plain.idle : Plain width depth inputs [] := by
  induction depth generalizing inputs with
  | zero => nofun
  | succ _ ih =>
    exact ⟨.replicate width fun _ => 0, by simp, fun _ mem => List.eq_of_mem_replicate mem ▸ .bias 0, ih⟩

/-- Side by side, the widths add up. -/
theorem Plain.beside (first : Plain width depth inputs wanted) (second : Plain other depth inputs more) :
    Plain (width + other) depth inputs (wanted ++ more) := by
  induction depth generalizing inputs with
  | zero => exact List.forall_mem_append.2 ⟨first, second⟩
  | succ _ ih =>
    obtain ⟨left, rfl, affine, first⟩ := first
    obtain ⟨right, rfl, affine', second⟩ := second
    rw [Plain]
    refine ⟨left ++ right, by simp, List.forall_mem_append.2 ⟨affine, affine'⟩, ?_⟩
    rw [List.map_append]
    exact ih (first.reading fun _ h => .source (List.mem_append_left _ h))
      (second.reading fun _ h => .source (List.mem_append_right _ h))

theorem Plain.wider (h : Plain width depth inputs wanted) (le : width ≤ other) :
    Plain other depth inputs wanted := by
  simpa [le] using h.beside (.idle (width := other - width))

theorem Neurons.unlinked_relu {chain : Nat} {neurons : List (X → K)}
    (h : Neurons .feedforward .relu chain inputs neurons) (affine : Affine inputs f) :
    Neurons .feedforward .relu chain inputs ((Depthsep.relu <| f ·) :: neurons) := by
  refine cast (congrArg _ (congrArg (· :: _) (funext fun x => congrArg Depthsep.relu ?_))) (h.relu affine)
  simp only [link, reduceCtorEq, false_and, if_false]
  grind only

theorem Plain.outputs {l : Layer} (h : Plain l.width depth inputs wanted)
    (rest : ∀ last, (∀ s ∈ wanted, Affine last s) → Outputs .feedforward .relu M last f) :
    Outputs .feedforward .relu (.replicate depth l ++ M) inputs f := by
  induction depth generalizing inputs with
  | zero => exact rest inputs h
  | succ _ ih =>
    obtain ⟨sums, width, affine, later⟩ := h
    refine outputs_cons.2 ⟨_, _, ?_, by simpa using width, rfl, ih later⟩
    clear width later
    induction sums with
    | nil => exact .nil
    | cons g sums ih =>
      obtain ⟨first, rest⟩ := List.forall_mem_cons.1 affine
      exact (ih rest).unlinked_relu first

noncomputable def applyLayers : List (List (List K)) → List K → List K
  | [], values => values
  | rows :: later, values => applyLayers later (rows.map fun row => relu (applyRow row values))

/-- Plain layers with these rows, and mixes of the last, compute `target` of so many values. -/
def Replaces (width depth values : Nat) (target : List K → List K) : Prop :=
  ∃ (all : List (List (List K))) (mixes : List (List K)), all.map (·.length) = .replicate depth width ∧
    ∀ g : Nat → K, target ((List.range values).map g) =
      mixes.map (applyRow · (applyLayers all ((List.range values).map g)))

theorem Replaces.plain {target : List K → List K} (h : Replaces width depth inputs.length target)
    (same : ∀ x, wanted.map (· x) = target (inputs.map (· x))) : Plain width depth inputs wanted := by
  obtain ⟨all, mixes, sizes, equal⟩ := h
  replace same (x) : wanted.map (· x) = mixes.map (applyRow · (applyLayers all (inputs.map (· x)))) := by
    have values : (List.range inputs.length).map ((inputs.map (· x)).getD · 0) = inputs.map (· x) :=
      List.ext_getElem (by simp) fun i _ lt => by simp at lt; simp [lt]
    rw [same, ← values, equal]
  clear equal
  induction all generalizing depth inputs with
  | nil =>
    obtain rfl : depth = 0 := by simpa using sizes
    intro s mem
    obtain ⟨j, lt, rfl⟩ := List.getElem_of_mem mem
    refine (affine_applyRow (mixes.getD j []) inputs).congr fun x => ?_
    have short : j < mixes.length := by simpa [← by simpa using congrArg List.length (same x)]
    have := List.getElem_of_eq (same x) (i := j) (by simpa)
    rw [List.getElem_map, List.getElem_map] at this
    simpa [short, applyLayers] using this
  | cons rows later ih =>
    obtain _ | depth := depth
    · cases sizes
    obtain ⟨size, sizes⟩ := List.cons.inj sizes
    exact ⟨rows.map fun row x => applyRow row (inputs.map (· x)), by simpa,
      List.forall_mem_map.2 fun row _ => affine_applyRow row inputs,
      ih sizes fun x => by simpa [applyLayers, Function.comp_def] using same x⟩

/-- The values of one chain, from its sums. Both lists have the last neuron first. -/
noncomputable def chainValues : List K → List K
  | [] => []
  | g :: earlier => relu (g - (chainValues earlier).headD 0) :: chainValues earlier

/-- Chain by chain, a linked layer becomes plain ones. -/
theorem Neurons.unlinked {chain : Nat} {neurons : List (X → K)}
    (layer : Neurons .linked .relu chain inputs neurons) (some : 0 < chain)
    (each : ∀ size < chain, Replaces (K := K) (size + 1) depth (size + 1) chainValues) :
    Plain neurons.length depth inputs neurons := by
  have close (sums first done : List (X → K)) (short : sums.length ≤ chain)
      (affine : ∀ g ∈ sums, Affine inputs g) (plain : Plain done.length depth inputs done)
      (length : first.length = sums.length) (same : ∀ x, first.map (· x) = chainValues (sums.map (· x))) :
      Plain (first ++ done).length depth inputs (first ++ done) := by
    obtain _ | ⟨g, sums⟩ := sums
    · rwa [List.length_eq_zero_iff.1 length]
    rw [List.length_append, length]
    exact (((each _ short).plain (inputs := g :: sums) same).reading affine).beside plain
  suffices ∃ sums first done : List (X → K), neurons = first ++ done ∧
      sums.length = neurons.length % chain ∧ (∀ g ∈ sums, Affine inputs g) ∧
      Plain done.length depth inputs done ∧ first.length = sums.length ∧
      ∀ x, first.map (· x) = chainValues (sums.map (· x)) by
    obtain ⟨sums, first, done, rfl, count, affine, plain, length, same⟩ := this
    exact close sums first done (Nat.le_of_lt (count ▸ Nat.mod_lt _ some)) affine plain length same
  induction layer with
  | nil => exact ⟨[], [], [], rfl, by simp, nofun, .idle, rfl, fun _ => rfl⟩
  | @cons earlier g _ mix ih =>
    obtain ⟨sums, first, done, split, count, affine, plain, length, same⟩ := ih
    have affine := (List.forall_mem_cons (a := g 0)).2 ⟨mix 0, affine⟩
    have same (x) : ((fun x => Depthsep.relu (g 0 x - link .linked chain earlier x)) :: first).map (· x) =
        chainValues ((g 0 :: sums).map (· x)) := by
      simp only [List.map_cons, chainValues, ← same, link, ← count, ← length]
      cases first <;> simp [split]
    rcases succ_mod earlier.length chain with more | ⟨start, full⟩
    · exact ⟨g 0 :: sums, _ :: first, done, congrArg _ split, by simp; omega, affine, plain,
        by simpa, same⟩
    · refine ⟨[], [], _, rfl, start.symm, nofun, ?_, rfl, fun _ => rfl⟩
      subst split
      exact close (g 0 :: sums) _ done (by simp only [List.length_cons]; omega) affine plain
        (by simpa) same

/-- Whichever `n` values they read, the networks of `A` are among those of `B`. -/
def Simulates (K : Type) [OrderedField K] (A B : Architecture) (n : Nat) : Prop :=
  ∀ (X : Type) (inputs : List (X → K)) f, inputs.length = n →
    Outputs A.kind A.activation A.layers inputs f → Outputs B.kind B.activation B.layers inputs f

theorem Simulates.includes {A B : Architecture} {n : Nat} (h : Simulates K A B n) : Includes K A B n :=
  fun hidden f network => h _ _ f (by simp [coordinates]) ⟨hidden, network⟩

theorem Shape.includes {kind kind' : Kind} {σ : Activation} {L M : List Layer} {k j n : Nat}
    {w c w' c' : Nat → Nat} (kinds : kind.Fits kind') (first : Shape L k w c) (second : Shape M j w' c')
    (depth : k = j) (each : ∀ i < k, Layer.Fits kind kind' ⟨w i, c i⟩ ⟨w' i, c' i⟩) :
    Includes K ⟨kind, σ, L⟩ ⟨kind', σ, M⟩ n := fun hidden _ network =>
  Outputs.pad ⟨hidden, network⟩ kinds (first.fits second depth each) (fun _ h => h) fun _ => rfl

theorem Simulates.computes {A B : Architecture} (h : Simulates K A B 1) (f : K → K) :
    Computes A f → Computes B f := h K _ f rfl

theorem Simulates.once {A : Architecture} {n : Nat}
    (h : Simulates K A ⟨.feedforward, .relu, M.flatMap (.replicate 1)⟩ n) :
    Simulates K A ⟨.feedforward, .relu, M⟩ n := by
  rwa [show M.flatMap (.replicate 1) = M from List.flatMap_singleton' M] at h

/-- The rule for chains: each linked layer becomes `depth` plain ones that are as wide. -/
theorem includes_unlinked {n : Nat} (longest : Nat)
    (each : ∀ size < longest, Replaces (K := K) (size + 1) depth (size + 1) chainValues)
    (fits : Paired (fun l m => l.width ≤ m.width ∧ 0 < l.chain ∧ l.chain ≤ longest) L M) :
    Simulates K ⟨.linked, .relu, L⟩ ⟨.feedforward, .relu, M.flatMap (.replicate depth)⟩ n := by
  intro X
  suffices ∀ (inputs new : List (X → K)) f, Outputs .linked .relu L inputs f →
      (∀ s ∈ inputs, Affine new s) → Outputs .feedforward .relu (M.flatMap (.replicate depth)) new f from
    fun _ f _ network => this _ _ f network fun _ => .source
  induction fits with
  | nil => exact fun _ _ _ h mixes => outputs_nil.2 ((outputs_nil.1 h).trans mixes)
  | cons fit _ ih =>
    intro inputs new f h mixes
    obtain ⟨neurons, _, layer, width, ⟨⟩, rest⟩ := outputs_cons.1 h
    exact (((layer.unlinked fit.2.1 fun size _ => each size (by omega)).reading mixes).wider
      (by omega)).outputs fun last => ih _ last f rest

/-- The rule for a stream: `extra` neurons for each coordinate pass it on, beside the block's own. -/
theorem includes_stream {n : Nat} (extra : Nat) (passes : Replaces (K := K) extra 1 1 fun s => s)
    (fits : Paired (fun l m => l.width + n * extra ≤ m.width) L M) :
    Simulates K ⟨.residual, .relu, L⟩ ⟨.feedforward, .relu, M⟩ n := by
  intro X
  suffices ∀ (inputs new : List (X → K)) f, inputs.length = n →
      Outputs .residual .relu L inputs f → (∀ s ∈ inputs, Affine new s) →
      Outputs .feedforward .relu M new f from
    fun _ f length network => this _ _ f length network fun _ => .source
  induction fits with
  | nil => exact fun _ _ _ _ h mixes => outputs_nil.2 ((outputs_nil.1 h).trans mixes)
  | cons fit _ ih =>
    intro inputs new f stream h mixes
    obtain ⟨neurons, next, layer, width, hands, rest⟩ := outputs_cons.1 h
    have own : Plain neurons.length 1 inputs neurons := by
      clear width hands
      induction layer with
      | nil => exact .idle
      | cons g _ affine ih =>
        rw [List.length_cons, Nat.add_comm]
        refine Plain.beside (width := 1) (wanted := [_]) ⟨[_], rfl,
          List.forall_mem_singleton.2 ((affine 0).congr ?_), fun _ => .source⟩ ih
        simp only [link, reduceCtorEq, false_and, if_false]
        grind only
    have carried (all : List (X → K)) : Plain (all.length * extra) 1 all all := by
      induction all with
      | nil => exact .idle
      | cons s all ih =>
        rw [List.length_cons, Nat.succ_mul, Nat.add_comm]
        exact ((passes.plain (inputs := [s]) (wanted := [s]) fun _ => rfl).reading
          (List.forall_mem_singleton.2 (.source (.head _)))).beside
          (ih.reading fun _ h => .source (.tail _ h))
    have length : next.length = n := by obtain ⟨_, _, _, rfl⟩ := hands; simp; omega
    exact (((own.beside (carried inputs)).reading mixes).wider (by rw [stream]; omega)).outputs
      fun last each => ih next last f length rest fun s mem => (hands.mixes s mem).trans each

end Depthsep
