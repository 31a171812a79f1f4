import Depthsep.Numbers
/-! Networks can be cut between layers, joined, and given other inputs. -/
namespace Depthsep
open Classical
variable {K X Y : Type} [OrderedField K] {kind : Kind} {σ : Activation} {chain : Nat}
  {sources inputs neurons : List (X → K)} {f g : X → K} {L M : List Layer}

theorem Affine.congr (h : Affine sources f) (same : ∀ x, g x = f x) : Affine sources g :=
  funext same ▸ h

theorem Affine.source (mem : f ∈ sources) : Affine sources f :=
  (Affine.add 1 mem (.bias 0)).congr (by grind)

theorem Affine.mix (w : K) (hf : Affine sources f) (hg : Affine sources g) :
    Affine sources fun x => w * f x + g x := by
  induction hf with
  | bias b =>
    induction hg with
    | bias c => exact .bias _
    | add v mem _ ih => exact (Affine.add v mem ih).congr (by grind)
  | add v mem _ ih => exact (Affine.add (w * v) mem ih).congr (by grind)

theorem Affine.scale (a b : K) (h : Affine sources f) : Affine sources fun x => a * f x + b :=
  h.mix a (.bias b)

theorem Affine.trans (h : Affine sources f) (each : ∀ s ∈ sources, Affine inputs s) :
    Affine inputs f := by
  induction h with
  | bias b => exact .bias b
  | add w mem _ ih => exact (each _ mem).mix w ih

theorem Affine.mono (h : Affine sources f) (more : ∀ s ∈ sources, s ∈ inputs) : Affine inputs f :=
  h.trans fun s hs => .source (more s hs)

theorem Affine.single {s : X → K} (h : Affine [s] f) : ∃ a b, ∀ x, f x = a * s x + b := by
  induction h with
  | bias b => exact ⟨0, b, by grind⟩
  | add w mem _ ih =>
    obtain ⟨a, b, ih⟩ := ih
    cases List.mem_singleton.1 mem
    exact ⟨w + a, b, fun x => by simp only [ih x]; grind⟩

theorem Affine.determined (h : Affine sources f) {x y : X} (same : ∀ s ∈ sources, s x = s y) :
    f x = f y := by
  induction h with
  | bias b => rfl
  | add w mem _ ih => simp only [same _ mem, ih]

theorem mem_reads {α : Type} {inputs earlier : List α} {s : α} :
    s ∈ reads kind inputs earlier ↔ s ∈ inputs ∨ kind = .dense ∧ s ∈ earlier := by
  unfold reads
  grind

/-- A ReLU neuron, with its one pre-activation. -/
theorem Neurons.relu (h : Neurons kind .relu chain inputs neurons)
    (affine : Affine (reads kind inputs neurons) g) :
    Neurons kind .relu chain inputs
      ((fun x => relu (g x - link kind chain neurons x)) :: neurons) :=
  .cons (fun _ => g) h fun _ => affine

theorem Neurons.determined (h : Neurons kind σ chain inputs neurons) {x y : X}
    (same : ∀ s ∈ inputs, s x = s y) : ∀ s ∈ neurons, s x = s y := by
  induction h with
  | nil => simp
  | @cons earlier g _ affine ih =>
    have sums (r) : g r x = g r y := (affine r).determined fun s hs => by
      rcases mem_reads.1 hs with h | h
      · exact same s h
      · exact ih s h.2
    have links : link kind chain earlier x = link kind chain earlier y := by
      cases earlier <;> simp_all [link]
    exact List.forall_mem_cons.2 ⟨by simp only [sums, links], ih⟩

/-- Some network with these layers and inputs has the output `f`. -/
def Outputs (kind : Kind) (σ : Activation) (L : List Layer) (inputs : List (X → K)) (f : X → K) :=
  ∃ hidden, Network kind σ L inputs hidden f

theorem outputs_nil : Outputs kind σ [] inputs f ↔ Affine inputs f := by simp [Outputs, Network]

theorem outputs_cons {l : Layer} : Outputs kind σ (l :: L) inputs f ↔ ∃ neurons next,
    Neurons kind σ l.chain inputs neurons ∧ neurons.length = l.width ∧
    HandsOn kind inputs neurons next ∧ Outputs kind σ L next f :=
  ⟨fun ⟨_, ns, next, later, a, b, c, d, _⟩ => ⟨ns, next, a, b, c, later, d⟩,
    fun ⟨ns, next, a, b, c, later, d⟩ => ⟨_, ns, next, later, a, b, c, d, rfl⟩⟩

theorem computes_iff {f : K → K} :
    Computes ⟨kind, σ, L⟩ f ↔ Outputs kind σ L [fun x => x] f := .rfl

/-- A residual network with one input has one stream. -/
def OneStream (kind : Kind) (inputs : List (X → K)) : Prop := kind = .residual → ∃ s, inputs = [s]

theorem OneStream.single (s : X → K) : OneStream kind [s] := fun _ => ⟨s, rfl⟩

theorem handsOn_residual {s : X → K} {next} : HandsOn .residual [s] neurons next ↔
    ∃ m, Affine neurons m ∧ next = [fun x => s x + m x] := by
  constructor
  · rintro ⟨mixes, one, affine, rfl⟩
    obtain ⟨m, rfl⟩ := List.length_eq_one_iff.1 one
    exact ⟨m, affine m (by simp), rfl⟩
  · rintro ⟨m, affine, rfl⟩
    exact ⟨[m], rfl, by simpa, rfl⟩

theorem HandsOn.oneStream {next} (h : HandsOn kind inputs neurons next)
    (one : OneStream kind inputs) : OneStream kind next := by
  rintro rfl
  obtain ⟨s, rfl⟩ := one rfl
  obtain ⟨m, _, rfl⟩ := handsOn_residual.1 h
  exact ⟨_, rfl⟩

theorem HandsOn.affine {next} (h : HandsOn kind inputs neurons next) (one : OneStream kind inputs) :
    ∀ s ∈ next, Affine (neurons ++ inputs) s := by
  cases kind
  case residual =>
    obtain ⟨s, rfl⟩ := one rfl
    obtain ⟨m, affine, rfl⟩ := handsOn_residual.1 h
    simp only [List.forall_mem_singleton]
    exact (Affine.add 1 (s := s) (by simp) (affine.mono (by grind))).congr (by grind)
  all_goals cases h; exact fun s hs => .source (by grind)

/-- The layers `L` turn the `inputs` into the values `last`, for further layers to read. -/
structure Leads (kind : Kind) (σ : Activation) (L : List Layer) (inputs last : List (X → K)) where
  stream : OneStream kind last
  extend : ∀ M f, Outputs kind σ M last f → Outputs kind σ (L ++ M) inputs f

theorem Leads.output {last} (h : Leads kind σ L inputs last) (affine : Affine last f) :
    Outputs kind σ L inputs f := by
  simpa using h.extend [] f (outputs_nil.2 affine)

theorem Outputs.split (h : Outputs kind σ (L ++ M) inputs f) (one : OneStream kind inputs) :
    ∃ last, Leads kind σ L inputs last ∧ Outputs kind σ M last f := by
  induction L generalizing inputs with
  | nil => exact ⟨inputs, ⟨one, fun _ _ h => h⟩, h⟩
  | cons l L ih =>
    obtain ⟨neurons, next, layer, width, hands, rest⟩ := outputs_cons.1 h
    obtain ⟨last, leads, rest⟩ := ih rest (hands.oneStream one)
    exact ⟨last, ⟨leads.stream, fun M f h =>
      outputs_cons.2 ⟨neurons, next, layer, width, hands, leads.extend M f h⟩⟩, rest⟩

theorem Outputs.last (h : Outputs kind σ L inputs f) (one : OneStream kind inputs) :
    ∃ last, Leads kind σ L inputs last ∧ Affine last f := by
  simpa [outputs_nil] using Outputs.split (L := L) (M := []) (by simpa using h) one

/-- At points that `S` relates, each of the `old` values is an affine function of the `new`. -/
def Expresses (S : X → Y → Prop) (old : List (X → K)) (new : List (Y → K)) : Prop :=
  ∀ s ∈ old, ∃ t, Affine new t ∧ ∀ x y, S x y → s x = t y

variable {S : X → Y → Prop} {new : List (Y → K)}

theorem Affine.transport (h : Affine sources f) (each : Expresses S sources new) :
    ∃ g, Affine new g ∧ ∀ x y, S x y → f x = g y := by
  induction h with
  | bias b => exact ⟨_, .bias b, fun _ _ _ => rfl⟩
  | add w mem _ ih =>
    obtain ⟨t, ht, same⟩ := each _ mem
    obtain ⟨g, hg, rest⟩ := ih
    exact ⟨_, ht.mix w hg, fun x y h => by simp only [same x y h, rest x y h]⟩

theorem Expresses.append {more : List (Y → K)} (first : Expresses S inputs new)
    (second : Expresses S neurons more) : Expresses S (inputs ++ neurons) (new ++ more) := by
  intro s hs
  rcases List.mem_append.1 hs with hs | hs
  · exact (first s hs).imp fun _ h => ⟨h.1.mono (by grind), h.2⟩
  · exact (second s hs).imp fun _ h => ⟨h.1.mono (by grind), h.2⟩

theorem Neurons.transport (h : Neurons kind σ chain inputs neurons)
    (each : Expresses S inputs new) :
    ∃ copies, Neurons kind σ chain new copies ∧ copies.length = neurons.length ∧
      Expresses S neurons copies ∧
      ∀ x y, S x y → neurons.headD (fun _ => 0) x = copies.headD (fun _ => 0) y := by
  induction h with
  | nil => exact ⟨[], .nil, rfl, by simp [Expresses], fun _ _ _ => rfl⟩
  | @cons earlier g _ affine ih =>
    obtain ⟨copies, layer, length, known, head⟩ := ih
    have read : Expresses S (reads kind inputs earlier) (reads kind new copies) := by
      unfold reads
      split
      · exact each.append known
      · exact each
    obtain ⟨g', sums⟩ := axiomOfChoice fun r => (affine r).transport read
    have same (x y) (h : S x y) : σ.apply (fun r => g r x - link kind chain earlier x) =
        σ.apply (fun r => g' r y - link kind chain copies y) := by
      simp only [link, length, head x y h, fun r => (sums r).2 x y h]
    refine ⟨_, .cons g' layer fun r => (sums r).1, by simp [length], ?_, same⟩
    exact List.forall_mem_cons.2 ⟨⟨_, .source List.mem_cons_self, same⟩, fun s hs =>
      (known s hs).imp fun _ h => ⟨h.1.mono (by grind), h.2⟩⟩

/-- A network can read other inputs, wherever its own are affine functions of those. -/
theorem Outputs.transport (h : Outputs kind σ L inputs f) (each : Expresses S inputs new)
    (one : OneStream kind inputs) (one' : OneStream kind new) :
    ∃ g, Outputs kind σ L new g ∧ ∀ x y, S x y → f x = g y := by
  induction L generalizing inputs new with
  | nil => simpa only [outputs_nil] using (outputs_nil.1 h).transport each
  | cons l L ih =>
    obtain ⟨neurons, next, layer, width, hands, rest⟩ := outputs_cons.1 h
    obtain ⟨copies, layer', length, known, _⟩ := layer.transport each
    suffices ∃ next', HandsOn kind new copies next' ∧ Expresses S next next' by
      obtain ⟨next', hands', each'⟩ := this
      obtain ⟨g, rest, same⟩ := ih rest each' (hands.oneStream one) (hands'.oneStream one')
      exact ⟨g, outputs_cons.2 ⟨copies, next', layer', by omega, hands', rest⟩, same⟩
    cases kind
    case densenet => cases hands; exact ⟨_, rfl, known.append each⟩
    case residual =>
      obtain ⟨s, rfl⟩ := one rfl
      obtain ⟨t, rfl⟩ := one' rfl
      obtain ⟨m, mix, rfl⟩ := handsOn_residual.1 hands
      obtain ⟨_, affine, stream⟩ := each s (by simp)
      obtain ⟨a, b, line⟩ := affine.single
      simp only [line] at stream
      by_cases flat : a = 0
      · -- The old stream is constant, and stays so.
        obtain ⟨c, constant⟩ : ∃ c, ∀ x y, S x y → s x + m x = c := by
          by_cases some : ∃ x y, S x y
          · obtain ⟨x₀, y₀, h₀⟩ := some
            refine ⟨s x₀ + m x₀, fun x y h => ?_⟩
            have same : s x = s x₀ := by rw [stream x y h, stream x₀ y₀ h₀]; grind
            rw [same, mix.determined (layer.determined (y := x₀) (by simpa using same))]
          · exact ⟨0, fun x y h => absurd ⟨x, y, h⟩ some⟩
        exact ⟨_, handsOn_residual.2 ⟨_, .bias 0, rfl⟩,
          List.forall_mem_singleton.2 ⟨_, .bias c, constant⟩⟩
      · obtain ⟨m', mix', same⟩ := mix.transport known
        refine ⟨_, handsOn_residual.2 ⟨_, mix'.scale a⁻¹ 0, rfl⟩, List.forall_mem_singleton.2
          ⟨_, (Affine.source List.mem_cons_self).scale a b, fun x y h => ?_⟩⟩
        simp only [stream x y h, same x y h]
        grind
    all_goals cases hands; exact ⟨_, rfl, known⟩

variable {A : Architecture} {F G : K → K}

theorem Computes.congr (h : Computes A F) (same : ∀ x, G x = F x) : Computes A G :=
  funext same ▸ h

theorem Computes.scale (a b : K) (h : Computes A F) : Computes A fun x => a * F x + b := by
  obtain ⟨last, leads, affine⟩ := Outputs.last h (.single _)
  exact leads.output (affine.scale a b)

/-- Networks of one kind compose, with their layers one after the other. -/
theorem Computes.comp (inner : Computes ⟨kind, σ, L⟩ F) (outer : Computes ⟨kind, σ, M⟩ G) :
    Computes ⟨kind, σ, L ++ M⟩ fun x => G (F x) := by
  obtain ⟨last, leads, affine⟩ := Outputs.last inner (.single _)
  obtain ⟨g, rest, same⟩ := Outputs.transport (S := fun y x => y = F x) (new := last) outer
    (List.forall_mem_singleton.2 ⟨F, affine, fun _ _ h => h⟩) (.single _) leads.stream
  exact Computes.congr (A := ⟨kind, σ, L ++ M⟩) (leads.extend M g rest) fun x => same _ x rfl

theorem computes_line (a b : K) : Computes ⟨kind, σ, []⟩ fun x => a * x + b :=
  outputs_nil.2 ((Affine.source List.mem_cons_self).scale a b)

theorem Computes.shift (a b : K) (h : Computes A F) : Computes A fun x => F (a * x + b) :=
  (computes_line a b).comp h

theorem layers_succ (k : Nat) (l : Nat → Layer) : layers (k + 1) l = layers k l ++ [l k] := by
  simp [layers, List.range_succ]

theorem layers_add (a b : Nat) (l : Layer) :
    layers (a + b) (fun _ => l) = layers a (fun _ => l) ++ layers b fun _ => l := by
  simp [layers, List.map_const']

end Depthsep
