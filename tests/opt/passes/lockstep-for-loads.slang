// The counter steps only in the lanes that go on, so a driver would gather what they can load together.
StructuredBuffer<float> steps;
RWStructuredBuffer<float> data;

[numthreads(64, 1, 1)]
void main(uint t: SV_DispatchThreadID)
{
    float x = data[t];
    for (uint i = 0; ; i++)
    {
        if (x < steps[i])
            break;
        x = sin(x) - cos(x);
    }
    data[t] = x;
}

/* Pass: lockstep
Before {
  %0: u32 = group_index
  %1: bool = lt %0, 16u
  %2: u32 = rem %0, 8u
  %3: u32 = sub %0, %2
  %4: u32 = mul %3, 4u
  %5: u32 = add %4, %2
  if %1 {
    %6: structured_buffer<f32, rw, dim1> = load @data
    %7: &storage [f32; 0] = contents %6
    %8: u32 = group_id 0u
    %9: u32 = mul %8, 64u
    %10: u32 = add %9, %5
    %11: &storage f32 = access %7, %10
    %12: f32 = load %11
    %13: u32 = add %10, 8u
    %14: &storage f32 = access %7, %13
    %15: f32 = load %14
    %16: u32 = add %10, 16u
    %17: &storage f32 = access %7, %16
    %18: f32 = load %17
    %19: u32 = add %10, 24u
    %20: &storage f32 = access %7, %19
    %21: f32 = load %20
    %22: structured_buffer<f32, dim1> = load @steps
    %23: &uniform [f32; 0] = contents %22
    %24: f32, %25: u32, %26: bool, %27: f32, %28: bool, %29: f32, %30: bool, %31: f32, %32: bool = loop %12, 0u, true, %15, true, %18, true, %21, true (%33: f32, %34: u32, %35: bool, %36: f32, %37: bool, %38: f32, %39: bool, %40: f32, %41: bool) {
      %42: &uniform f32 = access %23, %34
      %43: f32 = load %42
      %44: bool = lt %38, %43
      %45: bool = not %44
      %46: bool = and %39, %45
      %47: bool = lt %33, %43
      %48: bool = not %47
      %49: bool = and %35, %48
      %50: bool = lt %36, %43
      %51: bool = not %50
      %52: bool = and %37, %51
      %53: bool = or %49, %52
      %54: bool = or %46, %53
      %55: bool = lt %40, %43
      %56: bool = not %55
      %57: bool = and %41, %56
      %58: bool = or %54, %57
      %59: f32 = sin %33
      %60: f32 = cos %33
      %61: f32 = sub %59, %60
      %62: f32 = select %47, %33, %61
      %63: f32 = select %35, %62, %33
      %64: u32 = add %34, 1u
      %65: f32 = sin %36
      %66: f32 = cos %36
      %67: f32 = sub %65, %66
      %68: f32 = select %50, %36, %67
      %69: f32 = select %37, %68, %36
      %70: f32 = sin %38
      %71: f32 = cos %38
      %72: f32 = sub %70, %71
      %73: f32 = select %44, %38, %72
      %74: f32 = select %39, %73, %38
      %75: f32 = sin %40
      %76: f32 = cos %40
      %77: f32 = sub %75, %76
      %78: f32 = select %55, %40, %77
      %79: f32 = select %41, %78, %40
      yield %58, %63, %64, %49, %69, %52, %74, %46, %79, %57
    }
    store %11, %24
    store %14, %27
    store %17, %29
    store %20, %31
  }
}
After {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: u32 = dispatch_thread_id 0u
  %3: &storage f32 = access %1, %2
  %4: f32 = load %3
  %5: structured_buffer<f32, dim1> = load @steps
  %6: &uniform [f32; 0] = contents %5
  %7: u32, %8: f32 = loop 0u, %4 (%9: u32, %10: f32) {
    %11: &uniform f32 = access %6, %9
    %12: f32 = load %11
    %13: bool = lt %10, %12
    %14: bool = not %13
    %15: u32 = add %9, 1u
    %16: f32 = sin %10
    %17: f32 = cos %10
    %18: f32 = sub %16, %17
    %19: f32 = select %13, %10, %18
    yield %14, %15, %19
  }
  store %3, %8
}
*/
