module configurable;

public interface IFilter { float apply(float x); }
public struct Identity : IFilter { public float apply(float x) { return x; } }

public extern static const int kTaps;
public extern static const float kGain = 1;
public extern static const float kBias = 7;
public extern struct Filter : IFilter;
public extern struct Finish : IFilter = Identity;
public extern float source(int i);

public float filtered()
{
    float taps[kTaps];
    Filter filter;
    Finish finish;
    float sum = kBias;
    for (int i = 0; i < kTaps; i++) taps[i] = filter.apply(source(i));
    for (int i = 0; i < kTaps; i++) sum += taps[i] * kGain;
    return finish.apply(sum);
}
