// Jumps need somewhere to go, and returns must fit.
enum Fault { Any }
void risky() throws Fault {}
float f(int n, float x)
{
    break; //! error belongs in a loop or a switch
    switch (n)
    {
    case 1: continue; //! error belongs in a loop
    case 2: break elsewhere; //! error labelled `elsewhere`
    case 1: break; //! error has a case 1 already
    }
    switch (x) {} //! error needs an integer
    if (let y = x) {} //! error needs an `Optional`
    defer return 1; //! error cannot return
    risky(); //! error call it with `try`
    try risky(); //! error nothing catches
    return; //! error must return a `float`
}
void g() { return 1; } //! error returns no value

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() {}
