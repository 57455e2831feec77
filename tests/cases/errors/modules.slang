// What a module keeps to itself cannot be used, and a name must come from one place.
import imports.library;
import imports.rival;
import nowhere; //! error cannot find the module
__include neither; //! error cannot find the file
void f(Sealed sealed)
{
    float a = hidden(); //! error not visible
    float b = sealed.secret; //! error not visible
    float c = sealed.inside; //! error not visible
    float d = sealed.open + kShared; //! error ambiguous
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() {}
