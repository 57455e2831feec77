// A struct has no size until all its fields have.
struct Padded { float value; float rest[sizeof(Padded)]; } //! error depends on itself
struct Counted { float value; static const int kBytes = sizeof(Counted); }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() {}
