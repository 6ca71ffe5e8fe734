//! Meeting over loopback, with a thread for each would-be process.

use std::io::Write;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread::{JoinHandle, sleep, spawn};

use super::*;
use crate::group::Call;

const LONG: Duration = Duration::from_secs(60);
const SHORT: Duration = Duration::from_millis(300);

fn free_address(host: &str) -> Address {
    Address::new(host, amdrt_testkit::reserved_port()).unwrap()
}

fn start(address: &Address, place: (usize, usize), timeout: Duration) -> JoinHandle<Result<Link>> {
    let address = address.clone();
    spawn(move || meet(&address, 0, place, timeout))
}

fn failure(rank: JoinHandle<Result<Link>>) -> String {
    rank.join().unwrap().err().expect("a failure").to_string()
}

fn agree(link: &Link, timeout: Duration) -> Result<()> {
    link.agree(Call::Collective("a call".into()), None, timeout)
        .map(drop)
}

/// Checks that the ranks have met and can agree, and returns their links.
fn work_together(ranks: Vec<JoinHandle<Result<Link>>>) -> Vec<Link> {
    let work = |rank: JoinHandle<Result<Link>>| {
        spawn(|| {
            rank.join()
                .unwrap()
                .and_then(|link| agree(&link, LONG).map(|()| link))
        })
    };
    let working: Vec<_> = ranks.into_iter().map(work).collect();
    working
        .into_iter()
        .map(|rank| rank.join().unwrap().unwrap())
        .collect()
}

fn group(address: &Address, size: usize) -> Vec<Link> {
    work_together(
        (0..size)
            .map(|rank| start(address, (rank, size), LONG))
            .collect(),
    )
}

fn connect(address: &Address) -> TcpStream {
    loop {
        match TcpStream::connect(address.to_string()) {
            Ok(socket) => return socket,
            _ => sleep(Duration::from_millis(5)),
        }
    }
}

/// A rank that the test speaks for.
fn puppet(address: &Address, rank: usize, size: usize) -> TcpStream {
    let (socket, protocol) = (connect(address), PROTOCOL.to_owned());
    wire::send(
        &socket,
        &Hello {
            protocol,
            job: 0,
            rank,
            size,
        },
    );
    socket
}

#[test]
fn groups_meet_one_after_another_at_a_name_or_either_kind_of_address() {
    for host in ["127.0.0.1", "localhost", "::1"] {
        let address = free_address(if host == "::1" && TcpListener::bind("[::1]:0").is_err() {
            eprintln!("this machine has no IPv6, so IPv4 stands in");
            "127.0.0.1"
        } else {
            host
        });
        let (first, second) = (group(&address, 3), group(&address, 70));
        assert_eq!((first[2].rank, second[69].size), (2, 70));
    }
}

#[test]
fn the_root_may_start_late() {
    let address = free_address("127.0.0.1");
    let early = start(&address, (1, 2), LONG);
    sleep(SHORT);
    assert_eq!(
        work_together(vec![start(&address, (0, 2), LONG), early]).len(),
        2
    );
}

#[test]
fn stray_slow_and_foreign_connections_hold_nothing_up() {
    let address = free_address("127.0.0.1");
    let root = start(&address, (0, 2), LONG);
    let _silent: Vec<TcpStream> = (0..100).map(|_| connect(&address)).collect();
    let endless = vec![b'['; 20_000];
    let _noisy = [
        b"GET / HTTP/1.1\r\n\r\n".as_slice(),
        b"{\"protocol\":",
        b"null\n",
        &endless,
    ]
    .map(|bytes| {
        let mut socket = connect(&address);
        socket.write_all(bytes).unwrap();
        socket
    });
    let foreign = meet(&address, 1, (1, 2), LONG).err().unwrap();
    assert!(foreign.to_string().contains("another job"), "{foreign}");
    assert_eq!(
        work_together(vec![root, start(&address, (1, 2), LONG)]).len(),
        2
    );
}

#[test]
fn a_rank_that_restarts_before_the_group_is_complete_gets_its_place_back() {
    let address = free_address("127.0.0.1");
    let root = start(&address, (0, 3), LONG);
    // Rank 0 hears of some of these together with the next.
    (0..20).for_each(|_| drop(puppet(&address, 1, 3)));
    let ranks = vec![
        root,
        start(&address, (1, 3), LONG),
        start(&address, (2, 3), LONG),
    ];
    assert_eq!(work_together(ranks).len(), 3);
}

#[test]
fn a_duplicate_rank_or_another_size_fails_on_all_of_them() {
    for (places, words) in [
        (
            &[(0, 3), (1, 3), (1, 3)][..],
            "two processes claim to be rank 1",
        ),
        (
            &[(0, 3), (3, 4)],
            "rank 3 has a world size of 4, but rank 0 has 3",
        ),
    ] {
        let address = free_address("127.0.0.1");
        let ranks: Vec<_> = places
            .iter()
            .map(|&place| start(&address, place, LONG))
            .collect();
        for message in ranks.into_iter().map(failure) {
            assert!(message.contains(words), "{message}");
        }
    }
}

#[test]
fn absent_ranks_are_named() {
    let address = free_address("127.0.0.1");
    let lonely = failure(start(&address, (1, 2), SHORT));
    assert!(
        lonely.contains("cannot join rank 0") && lonely.contains("300ms"),
        "{lonely}"
    );
    let root = failure(start(&address, (0, 12), SHORT));
    assert!(
        root.contains("ranks 1, 2, 3, 4, 5, 6, 7, 8 and 3 more did not join"),
        "{root}"
    );

    let root = start(&address, (0, 3), LONG);
    drop(connect(&address));
    for message in [start(&address, (2, 3), SHORT), root].map(failure) {
        assert!(message.contains("rank 1 did not join"), "{message}");
    }
}

#[test]
fn another_program_on_the_port_is_reported() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = Address::new("127.0.0.1", server.local_addr().unwrap().port()).unwrap();
    assert!(failure(start(&address, (0, 2), LONG)).contains("AMDRT_CCL_PORT"));
    let rank = start(&address, (1, 2), LONG);
    let (mut socket, _) = server.accept().unwrap();
    socket.write_all(b"220 ready\r\n").unwrap();
    assert!(failure(rank).contains("another program"));
    assert!(failure(start(&address, (1, 2), SHORT)).contains("silent"));
}

#[test]
fn a_rank_that_dies_or_talks_nonsense_fails_the_others_without_a_time_out() {
    let beyond = br#"{"Propose":[{"Transfer":{"send":{"peer":9,"data":""},"receive":null}},null]}"#;
    for (last_words, words) in [
        (&b""[..], "is gone"),
        (b"?", "unknown"),
        (beyond, "no sense"),
    ] {
        let address = free_address("127.0.0.1");
        let ranks = [0, 1].map(|rank| start(&address, (rank, 3), LONG));
        let mut socket = puppet(&address, 2, 3);
        let links = ranks.map(|rank| rank.join().unwrap().unwrap());
        match last_words {
            [] => socket.shutdown(Shutdown::Both),
            _ => socket.write_all(&[last_words, b"\n"].concat()),
        }
        .unwrap();
        for link in &links {
            let message = agree(link, Duration::MAX).unwrap_err().to_string();
            assert!(
                message.contains("rank 2") && message.contains(words),
                "{message}"
            );
        }
    }
}

#[test]
fn a_rank_that_stops_in_the_middle_of_a_message_is_named_after_the_time_out() {
    let address = free_address("127.0.0.1");
    let root = start(&address, (0, 2), LONG);
    let mut socket = puppet(&address, 1, 2);
    let link = root.join().unwrap().unwrap();
    socket.write_all(br#"{"Propose":[{"Coll"#).unwrap();
    let message = agree(&link, SHORT).unwrap_err().to_string();
    assert!(message.contains("waited 300ms for rank 1"), "{message}");
    assert!(!link.serves_others());
}

#[test]
fn a_rank_that_leaves_is_no_failure_but_one_that_is_silent_is() {
    let mut links = group(&free_address("127.0.0.1"), 3);
    links.pop();
    assert!(
        agree(&links[1], LONG)
            .unwrap_err()
            .to_string()
            .contains("rank 2 has left")
    );
    assert_eq!(links[0].failure(), None);
    assert!(links[0].serves_others() && !links[1].serves_others());
    links.pop();
    let deadline = Deadline::after(LONG);
    while links[0].serves_others() {
        assert!(!deadline.has_passed());
        sleep(Duration::from_millis(5));
    }

    let links = group(&free_address("127.0.0.1"), 2);
    for (link, timeout) in [(&links[1], SHORT), (&links[0], LONG)] {
        let message = agree(link, timeout).unwrap_err().to_string();
        assert!(
            message.contains("rank 1 waited 300ms for rank 0 in a call"),
            "{message}"
        );
    }
}
