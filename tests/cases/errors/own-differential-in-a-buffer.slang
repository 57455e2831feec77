// A DiffBuffer's gradients have the layout of its values, which has no place for the angle.
import ombre;
struct Turn : IDifferentiable { float angle; }
struct Rotation : IDifferentiable
{
    typealias Differential = Turn;
    no_diff float2 unit;
}
DiffBuffer<Rotation> rotations;
[Differentiable] Rotation first() { return rotations[0]; } //! error has no room for it

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() { bwd_diff(first)(Turn(1)); }
