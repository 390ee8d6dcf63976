// The field numbers of the model's types. A number is never changed or reused.
#pragma once

#include "model/profile.h"
#include "store/message.h"

namespace stint {

template <>
struct Schema<Latency::Bucket> {
  static void columns(auto column) {
    column(1, Delta{&Latency::Bucket::duration});
    column(2, &Latency::Bucket::calls);
  }
};

template <>
struct Schema<Latency> {
  static void fields(auto field) {
    field(1, &Latency::minimum);
    field(2, &Latency::maximum);
    field(3, &Latency::buckets);
  }
};

template <>
struct Schema<Warning> {
  static void fields(auto field) {
    field(1, &Warning::kind);
    field(2, &Warning::count);
    field(3, &Warning::message);
  }
};

template <>
struct Schema<Function> {
  static void fields(auto field) {
    field(1, &Function::name);
    field(2, &Function::module);
    field(3, &Function::file);
    field(4, &Function::line);
    field(5, &Function::kind);
    field(6, &Function::counted);
  }
};

template <>
struct Schema<SourceLine> {
  static void fields(auto field) {
    field(1, &SourceLine::function);
    field(2, &SourceLine::file);
    field(3, &SourceLine::line);
  }
};

template <>
struct Schema<Node> {
  static void columns(auto column) {
    column(1, Delta{&Node::parent});
    column(2, &Node::function);
    column(3, &Node::calls);
    column(4, &Node::open_calls);
    column(5, &Node::self);
    column(6, &Node::overhead);
    column(7, &Node::estimated);
    column(8, &Node::samples);
    for (message::Tag kind = 0; kind < kWaitKinds; ++kind) {
      column(32 + kind, Within{&Node::waiting, kind});
    }
  }
};

template <>
struct Schema<FunctionCalls> {
  static void fields(auto field) {
    field(1, &FunctionCalls::function);
    field(2, &FunctionCalls::untimed);
    field(3, &FunctionCalls::latency);
  }
};

template <>
struct Schema<Mark> {
  static void fields(auto field) {
    field(1, &Mark::name);
    field(2, &Mark::count);
  }
};

template <>
struct Schema<Counter> {
  static void fields(auto field) {
    field(1, &Counter::name);
    field(2, &Counter::count);
    field(3, &Counter::last);
    field(4, &Counter::last_time);
    field(5, &Counter::minimum);
    field(6, &Counter::maximum);
    field(7, &Counter::sum);
  }
};

template <>
struct Schema<Process> {
  static void fields(auto field) {
    field(1, &Process::host);
    field(2, &Process::id);
    field(3, &Process::command);
    field(4, &Process::run);
    field(5, &Process::rank);
  }
};

template <>
struct Schema<Thread> {
  static void fields(auto field) {
    field(1, &Thread::process);
    field(2, &Thread::id);
    field(3, &Thread::name);
    field(4, &Thread::merged);
    field(5, &Thread::start);
    field(6, &Thread::end);
    field(7, &Thread::sample_period);
    field(8, &Thread::nodes);
    field(9, &Thread::functions);
    field(10, &Thread::marks);
    field(11, &Thread::counters);
  }
};

template <>
struct Schema<LineSamples> {
  static void fields(auto field) {
    field(1, &LineSamples::function);
    field(2, &LineSamples::inlined);
    field(3, &LineSamples::samples);
  }
};

template <>
struct Schema<Calibration> {
  static void fields(auto field) {
    field(1, &Calibration::clock_source);
    field(2, &Calibration::ticks_per_ns);
    field(3, &Calibration::resolution_ns);
    field(4, &Calibration::clock_read_ns);
    field(5, &Calibration::call_ns);
    field(6, &Calibration::scope_ns);
  }
};

template <>
struct Schema<ModuleFile> {
  static void fields(auto field) {
    field(1, &ModuleFile::path);
    field(2, &ModuleFile::build_id);
    field(3, &ModuleFile::size);
    field(4, &ModuleFile::modified_ns);
  }
};

template <>
struct Schema<Member> {
  static void fields(auto field) {
    field(1, &Member::host);
    field(2, &Member::rank);
    field(3, &Member::id);
    field(4, &Member::name);
    field(5, &Member::compute);
    field(6, &Member::mpi);
    field(7, &Member::openmp);
    field(8, &Member::waiting);
  }
};

template <>
struct Schema<Extremes> {
  static void fields(auto field) {
    field(1, &Extremes::minimum);
    field(2, &Extremes::sum);
    field(3, &Extremes::maximum);
    field(4, &Extremes::lowest);
    field(5, &Extremes::highest);
  }
};

template <>
struct Schema<FunctionSpread> {
  static void fields(auto field) {
    field(1, &FunctionSpread::function);
    field(2, &FunctionSpread::members);
    field(3, &FunctionSpread::self);
    field(4, &FunctionSpread::total);
  }
};

template <>
struct Schema<Spread> {
  static void fields(auto field) {
    field(1, &Spread::members);
    field(2, &Spread::functions);
    field(3, &Spread::folded);
  }
};

// The summary. Functions, threads, lines and the heap have chunks of their own.
template <>
struct Schema<Profile> {
  static void fields(auto field) {
    field(1, &Profile::unit);
    field(2, &Profile::decimals);
    field(3, &Profile::clock);
    field(4, &Profile::has_waiting);
    field(5, &Profile::command);
    field(6, &Profile::host);
    field(7, &Profile::date);
    field(8, &Profile::elapsed);
    field(9, &Profile::runs);
    field(10, &Profile::calibration);
    field(11, &Profile::processes);
    field(12, &Profile::warnings);
    field(14, &Profile::modules);
    field(15, &Profile::probes);
    field(13, &Profile::origin);
  }
};

}  // namespace stint
