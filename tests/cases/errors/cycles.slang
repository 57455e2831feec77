// Nothing can be defined in terms of itself.
struct Node { Node next[2]; } //! error would contain itself
struct Even { Odd odd; }
struct Odd { Even even; } //! error would contain itself
interface IA : IB {} //! error inherits from itself
interface IB : IA {}
static const int kA = kB;
static const int kB = kA + 1; //! error in terms of itself
typealias Loop = Loop[2]; //! error in terms of itself

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() {}
